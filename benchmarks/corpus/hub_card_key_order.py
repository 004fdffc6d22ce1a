# /// script
# requires-python = "==3.10.*"
# dependencies = ["huggingface-hub==0.25.1"]
#
# [tool.uv]
# exclude-newer = "2024-09-25"
#
# [tool.triage]
# title = "Loading and saving a model card reorders its metadata"
# issues = ["https://github.com/huggingface/huggingface_hub/issues/2564"]
# axes = { huggingface-hub = ">=0.19" }
# ///
from huggingface_hub import ModelCard

card = ModelCard("---\ntags:\n- toy\nlicense: mit\nlanguage: fr\n---\nA toy model.\n")
keys = [line.partition(":")[0] for line in str(card).splitlines() if ":" in line]
assert keys == ["tags", "license", "language"], f"the keys are written as {keys}"
