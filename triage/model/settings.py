"""Settings from `triage.toml` or `[tool.triage]` of `pyproject.toml`, and from the environment."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import AfterValidator, ByteSize, Field, TypeAdapter, ValidationError

from triage.model.errors import BadInput
from triage.model.files import OWN_FOLDER, bundled, own_folder
from triage.model.sources import Sources, locate
from triage.model.text import read_text
from triage.model.toml_table import Table, TomlText

_APPLICATION = "version-triage"


_Count = Annotated[int, Field(ge=1, strict=True)]
_CpuTorch = bool | Annotated[str, Field(pattern=r"^(https?|file)://\S+$")]
_Package = Annotated[str, AfterValidator(lambda name: canonicalize_name(name, validate=True))]
_Range = Annotated[str, AfterValidator(lambda text: str(Requirement(text)))]


class SandboxTable(Table):
    memory: Annotated[ByteSize, Field(ge=10**8)] = ByteSize(8 * 10**9)
    disk: Annotated[ByteSize, Field(ge=10**6)] = ByteSize(10**9)
    processes: Annotated[int, Field(ge=8, strict=True)] = 64


class BotTable(Table):
    tracker: Literal["github", "gitlab", "gitea"] = "github"
    api_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    repositories: tuple[Annotated[str, Field(pattern=r"^[\w.-]+(/[\w.-]+)+$")], ...] = ()
    login: str | None = None
    packages: tuple[_Package, ...] = ()
    sdists: tuple[_Package, ...] = ()
    git_repositories: dict[_Package, str] = Field(default_factory=dict)
    probes_per_request: _Count = 40
    requests_per_day: _Count = 20
    timeout: _Count = 120
    labels: dict[Literal["fixed", "regression", "version-independent", "not-reproduced"], str] = Field(
        default_factory=dict
    )


class _SettingsTable(Table):
    db: str | None = None
    cache: str | None = None
    scenarios: str = "scenarios"
    jobs: _Count | None = None
    disk_budget: ByteSize = ByteSize(40 * 10**9)
    index_url: str | None = None
    find_links: tuple[str, ...] = ()
    cpu_torch: _CpuTorch = True
    leave_out: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    stack: tuple[_Range, ...] = ("torch>=2.0", "transformers>=4.36")
    site: str = "site"
    site_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    site_tool_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    sandbox: SandboxTable = Field(default_factory=SandboxTable)
    bot: BotTable = Field(default_factory=BotTable)


@dataclass(frozen=True)
class Settings:
    db: Path
    cache: Path
    """A folder that only triage writes to, so that anything in it may be removed."""
    scenarios: Path
    jobs: int
    disk_budget: int
    sources: Sources
    site: Path
    site_url: str | None
    sandbox: SandboxTable
    bot: BotTable
    leave_out: tuple[str, ...] = ()
    file: Path | None = None
    cpu_torch: bool = True
    cpu_torch_mirror: str | None = None
    ignore: tuple[str, ...] = ()
    stack: tuple[str, ...] = ()
    """Each minor release of these gets a set that works."""
    site_tool_url: str | None = None


def load_settings(folder: Path) -> Settings:
    """The settings for work in this folder: the nearest file in it or above it, under the environment."""
    file, table = _nearest_table(folder)
    root = file.parent if file else folder

    def place(variable: str, configured: str | None, default: Path) -> Path:
        if chosen := os.environ.get(variable):
            return folder / Path(chosen).expanduser()
        return root / Path(configured).expanduser() if configured else default

    # A checkout keeps its results beside its migrations. Elsewhere, nothing is left in the user's folder.
    in_checkout = folder.resolve().is_relative_to(bundled("db").parent)
    data = bundled("db") if in_checkout else platformdirs.user_data_path(_APPLICATION)
    usual_cache = platformdirs.user_cache_path(_APPLICATION)
    cache = place("TRIAGE_CACHE", table.cache, usual_cache)
    cpu_torch = _cpu_torch(table.cpu_torch)
    return Settings(
        db=place("TRIAGE_DB", table.db, data / "triage.sqlite"),
        # A folder that the user names may hold their files too, now or later.
        cache=own_folder(cache if cache == usual_cache else cache / OWN_FOLDER),
        scenarios=root / table.scenarios,
        jobs=table.jobs or min(usable_cores(), 8),
        disk_budget=int(table.disk_budget),
        sources=Sources(
            index_url=locate(table.index_url, root) if table.index_url else None,
            find_links=tuple(locate(link, root) for link in table.find_links),
        ),
        site=root / table.site,
        site_url=table.site_url,
        sandbox=table.sandbox,
        bot=table.bot,
        leave_out=table.leave_out,
        file=file,
        ignore=table.ignore,
        stack=table.stack,
        site_tool_url=table.site_tool_url,
        cpu_torch=bool(cpu_torch),
        cpu_torch_mirror=cpu_torch if isinstance(cpu_torch, str) else None,
    )


def _cpu_torch(configured: bool | str) -> bool | str:
    text = os.environ.get("TRIAGE_CPU_TORCH")
    try:
        return TypeAdapter[bool | str](_CpuTorch).validate_python(text) if text else configured
    except ValidationError as error:
        raise BadInput("TRIAGE_CPU_TORCH: expected true, false, or the address of an index.") from error


def _nearest_table(folder: Path) -> tuple[Path | None, _SettingsTable]:
    for parent in (folder, *folder.parents):
        for name, under in (("triage.toml", ()), ("pyproject.toml", ("tool", "triage"))):
            path = parent / name
            if not path.is_file():
                continue
            # Most projects have no such table, and parsing their file would slow every command.
            if under and not re.search(
                rb"tool\W+triage|^triage\b", path.read_bytes().replace(b"\0", b""), re.MULTILINE
            ):
                continue
            toml = TomlText(path, read_text(path))
            data = toml.parse()
            table = data.get("tool", {}).get("triage") if under else data
            if table is not None:
                return path, toml.validate(_SettingsTable, table, under)
    return None, _SettingsTable()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
