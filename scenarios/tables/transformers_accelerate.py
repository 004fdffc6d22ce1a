# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers[torch]", "accelerate", "torch>=2"]
#
# [tool.uv]
# exclude-newer = "2023-05-10T00:00:00Z"
#
# [tool.triage]
# title = "Train with Trainer, then load with a layer offloaded to disk"
# axes = { transformers = ">=4.26", accelerate = ">=0.16" }
# timeout = 300
# ///
"""A tiny OPT with random weights. The offloaded model must give the trained one's logits."""

import os
import tempfile

import torch
from transformers import OPTConfig, OPTForCausalLM, Trainer, TrainingArguments

device = os.environ.get("TRIAGE_DEVICE", "cpu")
torch.manual_seed(0)
config = OPTConfig(vocab_size=64, hidden_size=32, ffn_dim=64, num_hidden_layers=2, num_attention_heads=4)
config.tie_word_embeddings = False
model, folder = OPTForCausalLM(config).to(device), tempfile.mkdtemp()
tokens = torch.tensor([[2, 5, 6, 7, 8]], device=device)
untrained = model.eval()(input_ids=tokens).logits

arguments = TrainingArguments(folder, max_steps=2, learning_rate=0.01, report_to=[], disable_tqdm=True)
rows = [{"input_ids": [2, 5, 6, 7, 8], "labels": [2, 5, 6, 7, 8]}] * 8
trainer = Trainer(model=model, args=arguments, train_dataset=rows)
trainer.train()
trainer.save_model(folder)
trained = model.eval()(input_ids=tokens).logits
assert not torch.allclose(trained, untrained, atol=1e-4), "training changed nothing"

parts = ["embed_tokens", "embed_positions", "final_layer_norm", "layers.0"]
places = dict.fromkeys(
    ["lm_head", *(f"model.decoder.{part}" for part in parts)], 0 if device == "cuda" else "cpu"
)
places["model.decoder.layers.1"] = "disk"
loaded = OPTForCausalLM.from_pretrained(folder, device_map=places, offload_folder=tempfile.mkdtemp())
assert torch.allclose(loaded(input_ids=tokens).logits, trained, atol=1e-4), "offloading changes the logits"
