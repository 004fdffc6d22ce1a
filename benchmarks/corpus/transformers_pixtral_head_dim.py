# /// script
# requires-python = "==3.10.*"
# dependencies = ["transformers==4.48.2"]
#
# [tool.uv]
# exclude-newer = "2025-02-05"
#
# [tool.triage]
# title = "A nested config comes back from disk with another head size"
# issues = ["https://github.com/huggingface/transformers/issues/36048"]
# axes = { transformers = ">=4.46,<4.52" }
# ///
from transformers import LlavaConfig

text = {"model_type": "mistral", "hidden_size": 5120, "num_attention_heads": 32, "head_dim": 128}
LlavaConfig(text_config=text).save_pretrained("saved")
size = LlavaConfig.from_pretrained("saved").text_config.head_dim
assert size == 128, f"the head size comes back as {size}"
