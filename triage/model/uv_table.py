"""The index settings in a `[tool.uv]` table or a `uv.toml`."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from pydantic import ConfigDict, Field

from triage.model.errors import BadInput
from triage.model.pins import holds_here
from triage.model.sources import Sources, bare_index, locate, with_login, without_login
from triage.model.toml_table import Table


class UvIndex(Table):
    model_config = ConfigDict(extra="ignore")

    url: str
    name: str | None = None
    default: bool = False
    explicit: bool = False
    format: str = "simple"
    ignore_error_codes: tuple[int, ...] = ()


def with_credentials(name: str | None, url: str) -> str:
    """The URL with what uv's `UV_INDEX_<NAME>_USERNAME` and `_PASSWORD` hold for it."""
    prefix = f"UV_INDEX_{re.sub(r'[^A-Za-z0-9]', '_', name or '').upper()}_"
    return with_login(url, *(os.environ.get(prefix + part, "") for part in ("USERNAME", "PASSWORD")))


def address_of(entry: Mapping[str, Any], base: Path) -> str | None:
    """Of an entry in `[tool.uv.sources]`, unless that names an index or a workspace."""
    inside = f"#subdirectory={entry['subdirectory']}" if "subdirectory" in entry else ""
    if "git" in entry:
        reference = entry.get("rev") or entry.get("tag") or entry.get("branch")
        return f"git+{entry['git'].removeprefix('git+')}{f'@{reference}' if reference else ''}{inside}"
    place = entry.get("url") or entry.get("path")
    return locate(place, base) + inside if place else None


def uv_table_lines(sources: Sources) -> list[str]:
    """The `[tool.uv]` table that takes each package from where these sources do. It holds no login."""
    tied = {
        url: f"index-{n}" for n, url in enumerate(dict.fromkeys(url for _, url in sources.package_indexes), 1)
    }
    table = {
        "index-url": sources.index_url and bare_index(sources.index_url),
        "extra-index-url": list(map(bare_index, sources.extra_index_urls)),
        "find-links": list(map(without_login, sources.find_links)),
        "no-index": sources.no_index,
        "index-strategy": sources.index_strategy,
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items() if value]
    lines += [f'sources.{name}.index = "{tied[url]}"' for name, url in sources.package_indexes]
    for url, name in tied.items():
        lines += [
            "[[tool.uv.index]]",
            f'name = "{name}"',
            f"url = {json.dumps(without_login(url))}",
            "explicit = true",
        ]
    return ["", "[tool.uv]", *lines] if lines else []


class UvSources(Table):
    model_config = ConfigDict(extra="allow")

    index: tuple[UvIndex, ...] = ()
    index_url: str | None = None
    extra_index_url: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    no_index: bool = False
    index_strategy: str | None = None
    package_sources: dict[str, dict[str, Any] | list[dict[str, Any]]] = Field(
        default_factory=dict, alias="sources"
    )

    def sources_of_packages(self) -> dict[str, dict[str, Any]]:
        """Each package's entry in `[tool.uv.sources]`. Of several, the first whose marker holds here."""
        chosen: dict[str, dict[str, Any]] = {}
        for name, entries in self.package_sources.items():
            for entry in entries if isinstance(entries, list) else [entries]:
                if holds_here(entry.get("marker")):
                    chosen.setdefault(canonicalize_name(name), entry)
        return chosen

    def named_indexes(self, base: Path) -> dict[str, str]:
        return {e.name: locate(with_credentials(e.name, e.url), base) for e in self.index if e.name}

    def sources(self, base: Path, inherited: Mapping[str, str] = {}) -> Sources:
        """`inherited` are the named indexes of a workspace's root."""
        default, extras, flat = self.index_url, [], list(self.find_links)
        for index in self.index:
            url = with_credentials(index.name, index.url)
            if index.explicit:
                continue
            if index.format == "flat":
                flat.append(url)
            elif index.default:
                default = url
            else:
                extras.append(url)
        named = self.named_indexes(base)
        entries = self.sources_of_packages()
        for name, entry in entries.items():
            if "index" in entry and entry["index"] not in named and entry["index"] not in inherited:
                raise BadInput(
                    f"[tool.uv.sources] takes {name} from the index {entry['index']!r}, but no [[tool.uv.index]] "
                    "beside it has that name. Add it, or the public package of that name could be installed."
                )
        named = {**inherited, **named}
        return Sources(
            locate(default, base) if default else None,
            tuple(locate(url, base) for url in (*extras, *self.extra_index_url)),
            tuple(locate(url, base) for url in flat),
            self.no_index,
            self.index_strategy,
            package_indexes=tuple(
                (name, named[entry["index"]])
                for name, entry in entries.items()
                if entry.get("index") in named
            ),
            refusing=tuple(
                locate(with_credentials(each.name, each.url), base)
                for each in self.index
                if each.ignore_error_codes
            ),
        )
