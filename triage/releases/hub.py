"""The configs of public models on the Hugging Face hub."""

import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path

_REPOSITORY = re.compile(r"[A-Za-z0-9][\w.-]{0,95}(/[A-Za-z0-9][\w.-]{0,95})?")


def model_config(name: str, cache: Path) -> Mapping[str, object]:
    """Empty for a model that is gated, missing or out of reach. No token is sent, since a stranger may name it."""
    if not _REPOSITORY.fullmatch(name):
        return {}

    import httpx
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        config = json.loads(
            Path(hf_hub_download(name, "config.json", cache_dir=cache, token=False)).read_bytes()
        )
    except (OSError, ValueError, httpx.HTTPError):
        return {}
    return (
        config
        if isinstance(config, dict) and re.fullmatch(r"[\w-]{1,60}", str(config.get("model_type", "")))
        else {}
    )
