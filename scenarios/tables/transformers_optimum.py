# /// script
# requires-python = "==3.11.*"
# dependencies = ["transformers", "optimum[onnxruntime]", "torch>=2"]
#
# [tool.uv]
# exclude-newer = "2023-06-01T00:00:00Z"
#
# [tool.triage]
# title = "Export a model to ONNX and run it with ONNX Runtime"
# axes = { transformers = ">=4.26", optimum = ">=1.7" }
# timeout = 300
# ///
"""A tiny BERT with random weights. The export must give torch's logits for a padded batch."""

import inspect
import tempfile

import torch
from optimum.onnxruntime import ORTModelForSequenceClassification
from transformers import BertConfig, BertForSequenceClassification

torch.manual_seed(0)
config = BertConfig(
    vocab_size=64, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4
)
config.initializer_range = 0.2
model, folder = BertForSequenceClassification(config).eval(), tempfile.mkdtemp()
model.save_pretrained(folder)
tokens = torch.tensor([[2, 5, 6, 7, 8], [2, 9, 4, 0, 0]])
batch = {
    "input_ids": tokens,
    "attention_mask": (tokens > 0).long(),
    "token_type_ids": torch.zeros_like(tokens),
}

# The argument was renamed in optimum 1.7.
load = ORTModelForSequenceClassification.from_pretrained
exported = load(
    folder, **{"export" if "export" in inspect.signature(load).parameters else "from_transformers": True}
)
assert torch.allclose(exported(**batch).logits, model(**batch).logits, atol=1e-3), (
    "the export gives other logits"
)
