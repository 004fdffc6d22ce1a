# /// script
# requires-python = "==3.11.*"
# dependencies = ["datasets==2.14.5", "pyarrow==21.0.0"]
#
# [tool.uv]
# exclude-newer = "2025-09-19"
#
# [tool.triage]
# title = "Importing datasets fails, since pyarrow has no PyExtensionType"
# issues = ["https://github.com/huggingface/datasets/issues/7742"]
# axes = { pyarrow = ">=15" }
# ///
import datasets

assert datasets.Dataset.from_dict({"label": [3, 5]})[1] == {"label": 5}
