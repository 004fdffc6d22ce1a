# /// script
# requires-python = "==3.11.*"
# dependencies = ["safetensors==0.8.0", "numpy==2.3.5"]
#
# [tool.uv]
# exclude-newer = "2026-08-13"
#
# [tool.triage]
# title = "A column-major array comes back from safetensors with its values shuffled"
# issues = ["https://github.com/safetensors/safetensors/issues/825"]
# axes = { safetensors = ">=0.2.6" }
# ///
import numpy as np
from safetensors.numpy import load_file, save_file

weights = np.arange(12, dtype=np.float32).reshape(3, 4).T
save_file({"weights": weights}, "weights.safetensors")
back = load_file("weights.safetensors")["weights"]
assert back.tolist() == weights.tolist(), f"read back {back.tolist()}"
