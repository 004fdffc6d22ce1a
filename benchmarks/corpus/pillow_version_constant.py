# /// script
# requires-python = "==3.8.*"
# dependencies = ["pillow==7.0.0"]
#
# [tool.uv]
# exclude-newer = "2020-01-08"
#
# [tool.triage]
# title = "torchvision cannot import PILLOW_VERSION from PIL"
# issues = ["https://github.com/pytorch/vision/issues/1726"]
# axes = { pillow = ">=6.2.1" }
# ///
from PIL import PILLOW_VERSION

assert int(PILLOW_VERSION.split(".")[0]) >= 5
