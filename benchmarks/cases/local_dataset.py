# /// script
# requires-python = "==3.9.*"
# dependencies = ["datasets==2.10.1"]
#
# [tool.uv]
# exclude-newer = "2023-11-08T00:00:00Z"
# ///
import os
from pathlib import Path

os.environ["HF_DATASETS_OFFLINE"] = os.environ["HF_HUB_OFFLINE"] = "1"
from datasets import load_dataset

Path("rows.json").write_text('{"n": 1}')
print(load_dataset("json", data_files="rows.json", cache_dir="cache"))
