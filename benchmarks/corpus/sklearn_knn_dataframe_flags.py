# /// script
# requires-python = "==3.10.*"
# dependencies = ["scikit-learn==1.3.0", "pandas==2.0.3"]
#
# [tool.uv]
# exclude-newer = "2023-08-26"
#
# [tool.triage]
# title = "A nearest-neighbours classifier cannot predict from a DataFrame"
# issues = ["https://github.com/scikit-learn/scikit-learn/issues/27180"]
# axes = { scikit-learn = ">=1.1" }
# ///
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

points = pd.DataFrame({"x": [0.0, 0.1, 5.0, 5.1], "y": [0.0, 0.2, 5.0, 5.2]})
model = KNeighborsClassifier(n_neighbors=1, algorithm="brute").fit(points, [0, 0, 1, 1])
assert model.predict(points).tolist() == [0, 0, 1, 1]
