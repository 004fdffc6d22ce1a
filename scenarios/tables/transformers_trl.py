# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers", "trl", "torch>=2"]
#
# [tool.uv]
# exclude-newer = "2023-12-01T00:00:00Z"
#
# [tool.triage]
# title = "Fine-tune on text with SFTTrainer"
# axes = { transformers = ">=4.31", trl = ">=0.7" }
# timeout = 300
# ///
"""A tiny OPT with random weights, and a tokenizer that is made here. Two steps must change the logits."""

import inspect
import os
import tempfile

import torch
import trl
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import OPTConfig, OPTForCausalLM, PreTrainedTokenizerFast, TrainingArguments

device = os.environ.get("TRIAGE_DEVICE", "cpu")
words = ["<unk>", "<pad>", "</s>", "one", "two", "three"]
core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, unk_token="<unk>"))
core.pre_tokenizer = pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(
    tokenizer_object=core,
    unk_token="<unk>",
    pad_token="<pad>",
    eos_token="</s>",
    model_input_names=["input_ids", "attention_mask"],
    model_max_length=32,
)
torch.manual_seed(0)
config = OPTConfig(vocab_size=64, hidden_size=32, ffn_dim=64, num_hidden_layers=2, num_attention_heads=4)
folder = tempfile.mkdtemp()
OPTForCausalLM(config).save_pretrained(folder)
model = OPTForCausalLM.from_pretrained(folder).to(device)
tokens = torch.tensor([[3, 4, 5]], device=device)
untrained = model.eval()(input_ids=tokens).logits

# The settings moved into SFTConfig in trl 0.9, and the tokenizer's argument was renamed in 0.12.
settings = {"max_steps": 2, "learning_rate": 0.01, "report_to": [], "disable_tqdm": True, "bf16": False}
column = {"dataset_text_field": "text"}
if hasattr(trl, "SFTConfig"):
    options = {"args": trl.SFTConfig(folder, **settings, **column)}
else:
    options = {"args": TrainingArguments(folder, **settings), **column}
is_renamed = "processing_class" in inspect.signature(trl.SFTTrainer.__init__).parameters
options["processing_class" if is_renamed else "tokenizer"] = tokenizer
trl.SFTTrainer(model, train_dataset=Dataset.from_dict({"text": ["one two three"] * 8}), **options).train()
trained = model.eval()(input_ids=tokens).logits
assert not torch.allclose(trained, untrained, atol=1e-4), "training changed nothing"
