"""The files of a tiny model, its tokenizer and an adapter for it.

They are written here, and not by transformers, so that every release under test reads the same bytes.
"""

import json
import math
import random
import re
import struct
from collections.abc import Mapping

from triage.drafting.architectures import (
    ARCHITECTURES,
    HEADS,
    LAYERS,
    SIZES,
    VOCABULARY,
    WIDTH,
    Architecture,
    Shapes,
)

_SPECIAL = {
    "pad_token": "<pad>",
    "bos_token": "<s>",
    "eos_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}
_CHAT = "{% for message in messages %}{{ message['role'] }}: {{ message['content'] }}\n{% endfor %}"
_RANK = 4
# Of a real config, these would ask for code, weights or token numbers that the miniature lacks.
_NOT_KEPT = re.compile(
    r"^_|auto_map|dtype|tie_word|tokenizer|quantiz|transformers_version|bias|new_decoder|is_gated"
)


def architecture_named(text: str) -> str | None:
    words = text.lower().replace("_", "-")
    return next((kind for kind, each in ARCHITECTURES.items() if re.search(each.named, words)), None)


def model_files(kind: str, real: Mapping[str, object]) -> dict[str, bytes]:
    """`real` is the hub's config, if there is one. Its switches are kept, and its sizes are not."""
    # For an architecture that is not listed, transformers fills in the weights by itself.
    known = ARCHITECTURES.get(kind) or Architecture(
        "", "", {"unused": (1,)}, {**SIZES, "num_key_value_heads": HEADS}
    )
    kept: dict[str, object] = {
        key: value
        for key, value in real.items()
        if isinstance(value, bool | str | float) and not _NOT_KEPT.search(key)
    }
    kept |= {
        key: real[key]
        for key in ("rope_scaling", "id2label", "label2id")
        if key in real and "factor': [" not in str(real[key])
    }
    config = {
        **kept,
        "model_type": kind,
        "architectures": real.get("architectures") or [known.model_class],
        **known.config,
        "vocab_size": VOCABULARY,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    return {
        "config.json": _json(config),
        "model.safetensors": _safetensors(_tensors(known)),
        **_tokenizer_files(),
    }


def adapter_files(kind: str, base: str) -> dict[str, bytes]:
    known = ARCHITECTURES.get(kind, ARCHITECTURES["llama"])
    shapes: dict[str, tuple[int, ...]] = {}
    for name, shape in known.modules.items():
        for layer in range(LAYERS if name.endswith(f".{known.attention}") else 0):
            prefix = f"base_model.model.{name.replace('#', str(layer))}"
            shapes |= {
                f"{prefix}.lora_A.weight": (_RANK, WIDTH),
                f"{prefix}.lora_B.weight": (shape[0], _RANK),
            }
    tasks = {"ForConditionalGeneration": "SEQ_2_SEQ_LM", "ForMaskedLM": None}
    config = {
        "peft_type": "LORA",
        "base_model_name_or_path": base,
        "inference_mode": True,
        "task_type": next(
            (task for end, task in tasks.items() if known.model_class.endswith(end)), "CAUSAL_LM"
        ),
        "r": _RANK,
        "lora_alpha": 8,
        "lora_dropout": 0.0,
        "bias": "none",
        "target_modules": [known.attention],
        "fan_in_fan_out": known.is_transposed,
    }
    return {"adapter_config.json": _json(config), "adapter_model.safetensors": _safetensors(shapes)}


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode()


def _tensors(architecture: Architecture) -> Shapes:
    shapes = {}
    for pattern, shape in architecture.modules.items():
        for name in dict.fromkeys(pattern.replace("#", str(layer)) for layer in range(LAYERS)):
            shapes[f"{name}.weight"] = shape[::-1] if architecture.is_transposed and "#" in pattern else shape
            if re.search(architecture.biased, name):
                shapes[f"{name}.bias"] = shape[:1]
    return shapes


def _safetensors(shapes: Shapes) -> bytes:
    header: dict[str, object] = {"__metadata__": {"format": "pt"}}
    data = bytearray()
    for name, shape in shapes.items():
        chance, count = random.Random(name), math.prod(shape)
        constant = float(name.endswith(".weight"))
        values = [(chance.random() - 0.5) / 2 for _ in range(count)] if len(shape) > 1 else [constant] * count
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + 4 * count]}
        data += struct.pack(f"<{count}f", *values)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def _tokenizer_files() -> dict[str, bytes]:
    """One token for each byte, in each of the formats that a tokenizer's class may ask for."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [*map(chr, visible), *map(chr, range(256, 512 - len(visible)))]
    tokens = [*_SPECIAL.values(), *letters]
    tokens += [f"<unused{number}>" for number in range(VOCABULARY - len(tokens))]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    fast = {
        "version": "1.0",
        "added_tokens": [{"id": vocabulary[token], "content": token, **flags} for token in _SPECIAL.values()],
        "normalizer": None,
        "pre_tokenizer": as_bytes,
        "post_processor": as_bytes,
        "decoder": as_bytes,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
    }
    config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "model_max_length": 512,
        "chat_template": _CHAT,
        **_SPECIAL,
        "cls_token": "<s>",
        "sep_token": "</s>",
    }
    pieces = _sentencepiece([*tokens[:-1], "▁"])
    return {
        "tokenizer.json": _json(fast),
        "tokenizer_config.json": _json(config),
        "vocab.json": _json(vocabulary),
        "merges.txt": b"#version: 0.2\n",
        "vocab.txt": "".join(f"{token}\n" for token in tokens).encode(),
        **dict.fromkeys(("tokenizer.model", "spiece.model"), pieces),
    }


def _sentencepiece(tokens: list[str]) -> bytes:
    """A protocol buffer that holds only pieces, each with its text, its score and its type."""
    types = {**dict.fromkeys(_SPECIAL.values(), 3), "<unk>": 2}
    pieces = (
        bytes([0x0A, len(token.encode())])
        + token.encode()
        + b"\x15"
        + struct.pack("<f", -1)
        + bytes([0x18, types.get(token, 1)])
        for token in tokens
    )
    return b"".join(bytes([0x0A, len(piece)]) + piece for piece in pieces)
