"""The miniatures, loaded by the real libraries."""

import json
import os
import subprocess
import sys

import pytest

from triage.drafting.architectures import ARCHITECTURES
from triage.drafting.miniatures import adapter_files, model_files

pytestmark = pytest.mark.real

# The torch is that of the other real tests, so that it is fetched once. Qwen 3 needs a newer one.
KINDS = [kind for kind in ARCHITECTURES if kind != "qwen3"]
SCRIPT = """# /// script
# requires-python = ">=3.8,<3.12"
# dependencies = ["transformers==4.44.2", "torch==2.0.1", "peft==0.12.0", "sentencepiece", "numpy<2"]
# ///
import json, os, peft, torch, transformers

faults = {}
for kind in os.listdir("models"):
    folder = os.path.join("models", kind)
    loader = getattr(transformers, transformers.AutoConfig.from_pretrained(folder).architectures[0])
    model, info = loader.from_pretrained(folder, output_loading_info=True)
    # A base checkpoint has no head for a task.
    missing = [key for key in info["missing_keys"] if not key.startswith(("cls.", "lm_head.", "vocab_", "final_logits"))]
    unused = [key for key in info["unexpected_keys"] if "pooler" not in key]
    inputs = transformers.AutoTokenizer.from_pretrained(folder)("Hello, wörld", return_tensors="pt")
    adapted = peft.PeftModel.from_pretrained(model, os.path.join("adapters", kind))
    is_trained = all(each.abs().sum() > 0 for name, each in adapted.named_parameters() if "lora_B" in name)
    # Gemma 2's own kind of cache needs a newer torch.
    output = adapted.generate(**inputs, max_new_tokens=2, cache_implementation=None) if model.can_generate() and "bert" not in kind else adapted(**inputs).logits
    faults[kind] = missing + unused + ["adapter"] * (not is_trained) + ["output"] * (not torch.isfinite(output).all())
for name in ("Llama", "T5", "GPT2", "Bert"):
    assert getattr(transformers, name + "Tokenizer").from_pretrained("models/llama")("a b").input_ids
print(json.dumps(faults))
"""


def test_each_architecture_loads_whole_and_runs_with_its_tokenizer_and_an_adapter(tmp_path):
    for kind in KINDS:
        for folder, files in (("models", model_files(kind, {})), ("adapters", adapter_files(kind, kind))):
            (tmp_path / folder / kind).mkdir(parents=True)
            for name, data in files.items():
                (tmp_path / folder / kind / name).write_bytes(data)
    (tmp_path / "load.py").write_text(SCRIPT)
    variables = os.environ | {"TRIAGE_DB": str(tmp_path / "results.sqlite")}
    command = [sys.executable, "-m", "triage", "run", "load.py", "--timeout", "600", "--json"]
    run = json.loads(subprocess.check_output(command, cwd=tmp_path, env=variables))
    assert run["outcome"] == "pass", run["log"]
    assert json.loads(run["log"].splitlines()[-1]) == {kind: [] for kind in KINDS}
