# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers", "peft", "torch>=2"]
#
# [tool.uv]
# exclude-newer = "2023-05-10T00:00:00Z"
#
# [tool.triage]
# title = "Train a LoRA step, save it, load it and merge it"
# axes = { transformers = ">=4.26", peft = ">=0.3" }
# timeout = 300
# ///
"""A tiny OPT with random weights. The loaded and the merged model must give the trained one's logits."""

import os
import tempfile

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import OPTConfig, OPTForCausalLM

device = os.environ.get("TRIAGE_DEVICE", "cpu")
base, adapter = tempfile.mkdtemp(), tempfile.mkdtemp()
torch.manual_seed(0)
config = OPTConfig(vocab_size=64, hidden_size=32, ffn_dim=64, num_hidden_layers=2, num_attention_heads=4)
OPTForCausalLM(config).save_pretrained(base)
tokens = torch.tensor([[2, 5, 6, 7, 8]], device=device)


def logits(model):
    return model.to(device).eval()(input_ids=tokens).logits


lora = LoraConfig(task_type="CAUSAL_LM", target_modules=["q_proj", "v_proj"], lora_alpha=8, lora_dropout=0.0)
model = get_peft_model(OPTForCausalLM.from_pretrained(base), lora)
untrained = logits(model)
model.train()(input_ids=tokens, labels=tokens).loss.backward()
torch.optim.Adam([each for each in model.parameters() if each.requires_grad], lr=0.05).step()
trained = logits(model)
assert not torch.allclose(trained, untrained, atol=1e-4), "the step changed nothing"

model.save_pretrained(adapter)
loaded = PeftModel.from_pretrained(OPTForCausalLM.from_pretrained(base), adapter)
assert torch.allclose(logits(loaded), trained, atol=1e-4), "the loaded adapter gives other logits"
loaded.generate(input_ids=tokens, max_new_tokens=3)
assert torch.allclose(logits(loaded.merge_and_unload()), trained, atol=1e-4), "merging changes the logits"
