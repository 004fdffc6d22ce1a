# /// script
# requires-python = "==3.10.*"
# dependencies = ["datasets==2.3.0"]
#
# [tool.uv]
# exclude-newer = "2022-06-15"
#
# [tool.triage]
# title = "No module named 'datasets.utils.download_manager'"
# issues = ["https://github.com/huggingface/datasets/pull/4497"]
# axes = { datasets = ">=2.2,<3.2" }
# ///
import datasets.utils.download_manager as module

print(module.__name__)
