# /// script
# requires-python = "==3.11.*"
# dependencies = ["matplotlib==3.11.0"]
#
# [tool.uv]
# exclude-newer = "2026-06-17"
#
# [tool.triage]
# title = "matplotlib.cm has no attribute 'get_cmap'"
# issues = ["https://github.com/nasa/HyperCP/issues/470"]
# axes = { matplotlib = ">=3.6" }
# ///
import matplotlib.cm

assert len(matplotlib.cm.get_cmap("viridis")(0.5)) == 4
