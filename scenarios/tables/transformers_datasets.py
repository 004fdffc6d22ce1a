# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers", "datasets", "torch>=2"]
#
# [tool.uv]
# exclude-newer = "2023-09-01T00:00:00Z"
#
# [tool.triage]
# title = "Load a JSON file, tokenize it and batch it as tensors"
# axes = { transformers = ">=4.26", datasets = ">=2.12" }
# timeout = 300
# ///
"""Two lines of text and a tokenizer that is made here. The batch must have their tokens, padded."""

import os
import tempfile

# Or datasets would tell the model hub of each load.
os.environ["HF_DATASETS_OFFLINE"] = "1"

import torch
from datasets import load_dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

core = Tokenizer(models.WordLevel({"<pad>": 0, "<unk>": 1, "one": 2, "two": 3}, unk_token="<unk>"))
core.pre_tokenizer = pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=core, unk_token="<unk>", pad_token="<pad>")

folder = tempfile.mkdtemp()
with open(os.path.join(folder, "rows.jsonl"), "w") as file:
    file.write('{"text": "one two"}\n{"text": "two"}\n')
rows = load_dataset("json", data_files=file.name, split="train", cache_dir=folder)
rows = rows.map(lambda batch: tokenizer(batch["text"], padding=True), batched=True, remove_columns="text")
batch = next(iter(torch.utils.data.DataLoader(rows.with_format("torch"), batch_size=2)))
assert batch["input_ids"].tolist() == [[2, 3], [3, 0]], "the batch has other tokens"
