"""An index page or a folder of files, as releases."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from triage.model.release import Release, ReleaseFile


class Listed(NamedTuple):
    """One installable file. Plain values only, so that a parsed page can be cached as JSON."""

    package: str
    version: str
    name: str
    url: str
    size: int | None = None
    requires_python: str | None = None
    uploaded: str | None = None
    yanked: bool = False


def parse_page(body: bytes, url: str, package: str | None) -> list[Listed]:
    """Raises ValueError for what is no index page."""
    from pypi_simple import ProjectPage, RepositoryPage  # Slow to import, and most pages come from the cache.

    if body.lstrip()[:1] == b"{":
        return [
            Listed(
                *identity,
                file.filename,
                file.url,
                file.size,
                file.requires_python,
                file.upload_time.isoformat() if file.upload_time else None,
                file.is_yanked,
            )
            for file in ProjectPage.from_json_data(json.loads(body), url).packages
            if (identity := _identify(file.filename, package))
        ]
    # By its links, since the library's own reading of HTML drops the upload times.
    listed = []
    for link in RepositoryPage.from_html(body, base_url=url).links:
        name, attribute = link.text.strip().rpartition("/")[2], link.get_str_attrib
        if identity := _identify(name, package):
            python, uploaded = attribute("data-requires-python"), attribute("data-upload-time")
            address = link.url.partition("#")[0]
            listed.append(
                Listed(*identity, name, address, None, python, uploaded, "data-yanked" in link.attrs)
            )
    return listed


def list_folder(folder: Path) -> list[Listed]:
    return [
        Listed(*identity, path.name, path.as_uri(), path.stat().st_size)
        for path in sorted(folder.iterdir())
        if path.is_file() and (identity := _identify(path.name, None))
    ]


def _identify(filename: str, package: str | None) -> tuple[str, str] | None:
    from pypi_simple import UnparsableFilenameError, parse_filename

    try:
        name, version, kind = parse_filename(filename, package)
        Version(version)
    except (UnparsableFilenameError, InvalidVersion):
        return None
    return (canonicalize_name(name), version) if kind in ("wheel", "sdist") else None


def group_releases(files: Iterable[Listed]) -> tuple[Release, ...]:
    """In version order."""
    by_version: dict[Version, list[Listed]] = defaultdict(list)
    for file in files:
        by_version[Version(file.version)].append(file)
    return tuple(
        Release(
            version,
            min(filter(None, (_moment(file.uploaded) for file in listed)), default=None),
            all(file.yanked for file in listed),
            tuple(ReleaseFile(file.name, file.url, file.size, file.requires_python) for file in listed),
        )
        for version, listed in sorted(by_version.items())
    )


def _moment(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
