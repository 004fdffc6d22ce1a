"""The packages that code needs without importing them."""

import re
from collections.abc import Collection

# The package that it imports, a pattern in the code, and the needs.
_IMPLIED = (
    ("transformers", r"Model|For[A-Z]|pipeline|Trainer|return_tensors=.pt|peft", ("torch",)),
    ("transformers", r"device_map|low_cpu_mem_usage|Trainer|TrainingArguments", ("accelerate",)),
    ("transformers", r"(Llama|T5|Gemma|Albert|XLMRoberta|Marian)Tokenizer\.", ("sentencepiece",)),
    ("transformers", r"chat_template|['\"]role['\"]", ("jinja2",)),
    ("transformers", r"_stand_ins/", ("safetensors",)),
    ("deepspeed", "", ("torch", "setuptools")),
    ("fastapi", "TestClient", ("httpx",)),
    ("starlette", "TestClient", ("httpx",)),
    ("pandas", r"_parquet|_feather", ("pyarrow",)),
    ("pandas", r"_excel|Excel[FW]", ("openpyxl",)),
    ("pandas", r"\.plot\b|\.hist\(", ("matplotlib",)),
)


def implied_needs(imported: Collection[str], code: str) -> list[str]:
    found = (
        needs for package, pattern, needs in _IMPLIED if package in imported and re.search(pattern, code)
    )
    return list(dict.fromkeys(need for needs in found for need in needs))
