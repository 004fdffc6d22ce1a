"""The index settings that the user has made for uv or pip.

They are read here and handed to uv explicitly, so that the list of releases and the resolver always
agree, and so that uv's other settings cannot change a resolution.
"""

import configparser
import os
import sys
from collections.abc import Callable
from pathlib import Path

from triage.model.errors import BadInput
from triage.model.sources import Sources, locate
from triage.model.text import read_text
from triage.model.toml_table import TomlText
from triage.model.uv_table import UvSources, with_credentials

_TRUE = ("1", "true", "yes", "on")


def user_sources(folder: Path) -> Sources:
    sources = _from_uv_variables(folder)
    for path in _uv_files(folder):
        toml = TomlText(path, read_text(path))
        data = toml.parse()
        table = data.get("tool", {}).get("uv", {}) if path.name == "pyproject.toml" else data
        for part in (table.get("pip", {}), table):
            settings = toml.validate(UvSources, part)
            # A source whose index a workspace's root names is read with the project itself.
            named = settings.named_indexes(path.parent)
            own = {name: e for name, e in settings.sources_of_packages().items() if e.get("index") in named}
            sources = sources.over(settings.model_copy(update={"package_sources": own}).sources(path.parent))
            sources = sources.over(Sources(torch_backend=part.get("torch-backend")))
    return sources.over(_from_pip(folder))


def _from_uv_variables(folder: Path) -> Sources:
    def address(text: str) -> str:
        name, equals, url = text.partition("=")
        return (
            with_credentials(name, locate(url, folder))
            if equals and "/" not in name
            else locate(text, folder)
        )

    variable = os.environ.get
    default = variable("UV_DEFAULT_INDEX") or variable("UV_INDEX_URL")
    extras = f"{variable('UV_INDEX', '')} {variable('UV_EXTRA_INDEX_URL', '')}".split()
    return Sources(
        address(default) if default else None,
        tuple(map(address, extras)),
        tuple(
            locate(link.strip(), folder) for link in variable("UV_FIND_LINKS", "").split(",") if link.strip()
        ),
        variable("UV_NO_INDEX", "").lower() in _TRUE,
        variable("UV_INDEX_STRATEGY") or None,
        variable("UV_TORCH_BACKEND") or None,
    )


def _config_folders() -> list[Path]:
    """The user's, then the system's."""
    user = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    system = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    return [Path(folder) for folder in (user, *system, "/etc")]


def _uv_files(folder: Path) -> list[Path]:
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [folder / chosen]
    if os.environ.get("UV_NO_CONFIG", "").lower() in _TRUE:
        return []
    nearby = (parent / name for parent in (folder, *folder.parents) for name in ("uv.toml", "pyproject.toml"))
    project = [
        path
        for path in nearby
        if path.is_file() and (path.name == "uv.toml" or b"tool.uv" in path.read_bytes())
    ]
    shared = [config / "uv" / "uv.toml" for config in _config_folders()]
    return project[:1] + [path for path in shared if path.is_file()]


def pips_places(folder: Path) -> list[str]:
    """What pip looks in beside its main index."""
    option = _pips_options(folder)
    return [locate(each, folder) for each in f"{option('extra-index-url')} {option('find-links')}".split()]


def _from_pip(folder: Path) -> Sources:
    option = _pips_options(folder)
    if option("no-index").lower() in _TRUE:
        return Sources(
            find_links=tuple(locate(link, folder) for link in option("find-links").split()), no_index=True
        )
    return Sources(index_url=locate(option("index-url"), folder) if option("index-url") else None)


def _pips_options(folder: Path) -> Callable[[str], str]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    files = [config / "pip" / "pip.conf" for config in _config_folders()]
    files += [Path.home() / ".pip" / "pip.conf", Path("/etc/pip.conf")]
    prefixes = (folder / ".venv", Path(os.environ.get("VIRTUAL_ENV") or sys.prefix))
    files = [*(prefix / "pip.conf" for prefix in prefixes), *files]
    parser = configparser.RawConfigParser(strict=False)
    try:
        if chosen != os.devnull:
            parser.read([*reversed(files), *([chosen] if chosen else [])], encoding="utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise BadInput(f"pip's configuration cannot be read: {error}") from error

    def option(name: str) -> str:
        places = [
            (section, key) for section in ("install", "global") for key in (name, name.replace("-", "_"))
        ]
        written = next((parser.get(*place) for place in places if parser.has_option(*place)), "")
        return os.environ.get(f"PIP_{name.upper().replace('-', '_')}") or written

    return option
