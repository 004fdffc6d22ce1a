"""The environment variables of a probe. It gets few of the user's, since they hold secrets and change results."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from triage.model import secrets
from triage.model.secrets import Secrets
from triage.model.sources import without_login
from triage.model.subject import Command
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
_ADDRESS = re.compile(r"HF_\w*ENDPOINT|(?i:(https?|all)_proxy)")
_HUB_SETTING = re.compile(r"HF_(HUB|XET)_\w+(?<!_CACHE)(?<!ENDPOINT)")
# A switch, a number, a size or a level of logging. Anything else may be a token, whatever its name.
_HUB_VALUE = re.compile(r"[A-Za-z]{0,8}|[\d.]{1,12} ?[A-Za-z]{0,3}")


def scenario_variables(device: str, workaround: str) -> dict[str, str]:
    variables = {"TRIAGE_DEVICE": device, "TRIAGE_WORKAROUND": workaround}
    return variables | ({"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {})


def probe_variables(job: Job, python: Path, scratch: Path, cards: Sequence[Gpu]) -> dict[str, str]:
    patterns = [_FOR_ALL, *[_WITH_A_GPU] * bool(cards), *[_FOR_THE_TRUSTED] * (not job.sandbox)]
    inherited = {
        name: _without_secrets(value) if _ADDRESS.fullmatch(name) else value
        for name, value in os.environ.items()
        if any(pattern.fullmatch(name) for pattern in patterns) and not _may_be_a_token(name, value)
    }
    home = scratch / "home"
    return {
        **inherited,
        **scenario_variables(job.key.device, job.key.workaround),
        **({"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(model_folders()[0])} if job.sandbox else {}),
        "HF_HOME": str(_lend_models(home / ".cache" / "huggingface", job)),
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


def _may_be_a_token(name: str, value: str) -> bool:
    return secrets.is_secret_name(name) or bool(
        _HUB_SETTING.fullmatch(name) and not _HUB_VALUE.fullmatch(value)
    )


def _without_secrets(address: str) -> str:
    """It is not left out, since the probe would then ask the public hub, or go round the proxy."""
    # A proxy's address may have no scheme.
    address = without_login(address) if "://" in address else address.rpartition("@")[2]
    return Secrets(secrets.in_text(address)).masked(address)


def _lend_models(own_home: Path, job: Job) -> Path:
    """A home for the hub's library that links to the user's folders of downloads, and has none of their files.

    Releases before 0.23 read the login from `$HF_HOME/token`, and no variable moves it.
    """
    users = _model_home("HF_HOME", "huggingface")
    own_home.mkdir(parents=True, exist_ok=True)
    if job.sandbox:
        shared = {"hub": model_folders()[0]}
    else:
        # A library cannot make a folder through a link. transformers before 4.22 has one of its own.
        for name in ("hub", *{"transformers"}.intersection(job.key.lock.packages)):
            with suppress(OSError):
                (users / name).mkdir(parents=True, exist_ok=True)
        shared = {each.name: each for each in users.glob("*") if each.is_dir()}
    for name, folder in shared.items():
        with suppress(FileExistsError):
            (own_home / name).symlink_to(folder)
    return own_home


def login_files() -> list[Path]:
    """Where the hub's library keeps the user's tokens. One folder may be set to hold both them and the models."""
    usual = _model_home("HF_HOME", "huggingface") / "token"
    chosen = Path(os.environ.get("HF_TOKEN_PATH") or usual).expanduser().absolute()
    tokens = {usual, chosen, *(folder / "token" for folder in model_folders())}
    return sorted({*tokens, *(each.with_name("stored_tokens") for each in tokens)})


def is_a_download(path: str) -> bool:
    """Whether it lies where a probe's links lead."""
    return Path(path).is_relative_to(_model_home("HF_HOME", "huggingface").resolve())


def model_folders() -> list[Path]:
    """Where the user's downloaded models lie."""
    chosen = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    hub = Path(chosen).expanduser().absolute() if chosen else _model_home("HF_HOME", "huggingface") / "hub"
    return [hub, _model_home("TORCH_HOME", "torch") / "hub"]


def _model_home(variable: str, name: str) -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get(variable) or caches / name).expanduser().absolute()


def secrets_of(job: Job) -> Secrets:
    """Those that the probe is given. They are masked before anything of it is stored."""
    arguments = job.program.arguments if isinstance(job.program, Command) else ()
    return Secrets([*secrets.in_passed_variables(job.variables), *secrets.in_command(arguments)])
