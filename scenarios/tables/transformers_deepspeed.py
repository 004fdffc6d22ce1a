# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers", "deepspeed", "torch>=2", "setuptools"]
#
# [tool.uv]
# exclude-newer = "2023-05-10T00:00:00Z"
#
# [tool.triage]
# title = "Generate through DeepSpeed's inference engine, without its kernels"
# # Without a GPU, 0.12.6 recurses as this script imports it, which says nothing of the pair.
# axes = { transformers = ">=4.26", deepspeed = ">=0.8,!=0.12.*" }
# timeout = 300
# ///
"""A tiny OPT with random weights. The engine must generate the plain model's tokens.

Without a GPU, DeepSpeed's CUDA accelerator is pointed at the CPU. ZeRO training and kernel injection are not run.
"""

import os

import torch

device = os.environ.get("TRIAGE_DEVICE", "cpu")
if device == "cpu":
    os.environ["DS_ACCELERATOR"] = "cuda"
    # Below capability 8, DeepSpeed leaves triton alone.
    torch.cuda.get_device_capability = lambda *_: (7, 0)

import deepspeed  # noqa: E402
from deepspeed.accelerator import get_accelerator  # noqa: E402
from transformers import OPTConfig, OPTForCausalLM  # noqa: E402

if device == "cpu":
    accelerator = get_accelerator()
    accelerator.current_device = accelerator.current_device_name = lambda: "cpu"
    accelerator.is_fp16_supported = accelerator.is_bf16_supported = lambda: True

torch.manual_seed(0)
config = OPTConfig(vocab_size=64, hidden_size=32, ffn_dim=64, num_hidden_layers=2, num_attention_heads=4)
model = OPTForCausalLM(config).to(device).eval()
prompt = {"input_ids": torch.tensor([[2, 5, 6, 7, 8]], device=device), "max_new_tokens": 4}
expected = model.generate(**prompt).tolist()
engine = deepspeed.init_inference(model, dtype=torch.float32, replace_with_kernel_inject=False)
assert engine.generate(**prompt).tolist() == expected, "the engine generates other tokens"
