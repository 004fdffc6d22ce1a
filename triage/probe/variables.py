"""The environment variables of a probe. It gets few of the user's, since they hold secrets and change results."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from triage.model.errors import without_credentials
from triage.probe.devices import Gpu
from triage.probe.job import Job

_FOR_ALL = re.compile(r"(DY)?LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE")
_WITH_A_GPU = re.compile(r"CUDA_HOME|CUDA_PATH|TORCH_CUDA_ARCH_LIST")
_FOR_THE_TRUSTED = re.compile(
    r"HF_(ENDPOINT|HUB_\w+|XET_\w+|DATASETS_OFFLINE)|HUGGINGFACE_HUB_CACHE|TRANSFORMERS_(CACHE|OFFLINE)"
    r"|(?i:(https?|all|no)_proxy)"
    r"|CC|CXX|FC|C(XX|PP)?FLAGS|LDFLAGS|CPATH|LIBRARY_PATH|PKG_CONFIG_PATH|MAX_JOBS"
    r"|CUDA_HOME|CUDA_PATH|TORCH_(CUDA_ARCH_LIST|EXTENSIONS_DIR)|DS_SKIP_CUDA_CHECK"
)
_SECRET = re.compile(r"TOKEN|SECRET|PASSW|KEY|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 6


def scenario_variables(device: str, workaround: str) -> dict[str, str]:
    variables = {"TRIAGE_DEVICE": device, "TRIAGE_WORKAROUND": workaround}
    return variables | ({"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {})


def probe_variables(job: Job, python: Path, scratch: Path, cards: Sequence[Gpu]) -> dict[str, str]:
    patterns = [_FOR_ALL, *[_WITH_A_GPU] * bool(cards), *[_FOR_THE_TRUSTED] * (not job.sandbox)]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if any(pattern.fullmatch(name) for pattern in patterns) and not _SECRET.search(name)
    }
    home = scratch / "home"
    return {
        **inherited,
        **scenario_variables(job.key.device, job.key.workaround),
        **({"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(model_folders()[0])} if job.sandbox else {}),
        "HF_HOME": str(_model_home("HF_HOME", "huggingface")),
        "TORCH_HOME": str(_model_home("TORCH_HOME", "torch")),
        # Only downloads are shared. What one release made from them could hide another's bug.
        "HF_DATASETS_CACHE": str(home / "datasets"),
        "HF_MODULES_CACHE": str(home / "modules"),
        "HF_TOKEN_PATH": str(home / "token"),
        # Numbers, since launchers parse them. The sandbox has only the assigned cards, so there they count from 0.
        "CUDA_VISIBLE_DEVICES": ",".join(
            str(n) if job.sandbox else card.index for n, card in enumerate(cards)
        ),
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        "PATH": f"{python.parent}:/usr/local/bin:/usr/bin:/bin",
        "VIRTUAL_ENV": str(python.parent.parent),
        "HOME": str(home),
        "TMPDIR": str(scratch / "tmp"),
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONFAULTHANDLER": "1",
        "PYTHONUNBUFFERED": "1",
        # A set's order would differ from run to run.
        **({"PYTHONHASHSEED": "0"} if job.watch == "output" else {}),
        # Where the runner notices it, and so measures a second run.
        **({"NUMBA_CACHE_DIR": str(home / "numba")} if job.watch in ("slow", "memory", "profile") else {}),
    }


def model_folders() -> list[Path]:
    """Where the user's downloaded models lie. Their login to the hub lies outside these."""
    chosen = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    hub = Path(chosen).expanduser().absolute() if chosen else _model_home("HF_HOME", "huggingface") / "hub"
    return [hub, _model_home("TORCH_HOME", "torch") / "hub"]


def _model_home(variable: str, name: str) -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get(variable) or caches / name).expanduser().absolute()


def without_secrets(text: str, variables: Mapping[str, str]) -> str:
    """For what is stored of a probe that was given these."""
    for name, value in variables.items():
        if _SECRET.search(name) and len(value) >= _SHORTEST_SECRET and not name.endswith("_PATH"):
            text = text.replace(value, "****")
        elif "@" in value:
            text = text.replace(value, without_credentials(value))
    return text
