# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers", "torch>=2"]
#
# [tool.uv]
# exclude-newer = "2023-05-10T00:00:00Z"
#
# [tool.triage]
# title = "Train a step, save, load and generate"
# axes = { transformers = ">=4.26", torch = ">=2.0" }
# timeout = 300
# ///
"""A tiny OPT with random weights. The loaded model must generate the same tokens, with its cache and without."""

import os
import tempfile

import torch
from transformers import AutoModelForCausalLM, OPTConfig

device = os.environ.get("TRIAGE_DEVICE", "cpu")
torch.manual_seed(0)
config = OPTConfig(vocab_size=64, hidden_size=32, ffn_dim=64, num_hidden_layers=2, num_attention_heads=4)
model = AutoModelForCausalLM.from_config(config).to(device)
tokens = torch.tensor([[2, 5, 6, 7, 8]], device=device)


def generated(model, **options):
    output = model.to(device).eval().generate(input_ids=tokens, max_new_tokens=4, **options)
    return output.cpu().numpy().tolist()


def loss():
    return model.eval()(input_ids=tokens, labels=tokens).loss


before = loss()
before.backward()
torch.optim.SGD(model.parameters(), lr=0.05).step()
assert loss() < before, "the step did not lower the loss"

folder = tempfile.mkdtemp()
model.save_pretrained(folder)
loaded = AutoModelForCausalLM.from_pretrained(folder)
assert generated(loaded) == generated(model, use_cache=False), "the loaded model generates other tokens"
