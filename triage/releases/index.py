"""Each package's releases, from the indexes and folders that the user has configured."""

import hashlib
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.version import Version

from triage.model.errors import BadInput, MachineFault, without_credentials
from triage.model.files import digest, read_cached, stamp_of, write_cached
from triage.model.lock import Lock
from triage.model.pins import PYTHON, Pins
from triage.model.progress import Progress
from triage.model.release import Release
from triage.model.sources import Sources, bare_index, without_login
from triage.releases.http import IndexClient, IndexRefused, IndexUnreachable
from triage.releases.pages import Listed, group_releases, list_folder, parse_page

_ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
# PyPI's own, for mirrors that state none.
_DEFAULT_LIFETIME = 600
_FETCHERS = 12
_MADE_BY_TOOLS = re.compile(r"\..*|build|dist|__pycache__|node_modules|.*\.(egg-info|so|sqlite.*)")
DAY = timedelta(days=1)


def _default_index(cache: Path) -> str:
    """Remembered, since importing the library that knows it takes a quarter of a second."""
    if not (address := read_cached(cache / "default.json")):
        from pypi_simple import PYPI_SIMPLE_ENDPOINT

        write_cached(cache / "default.json", address := PYPI_SIMPLE_ENDPOINT)
    return str(address)


class Index:
    def __init__(
        self,
        sources: Sources,
        client: IndexClient,
        cache: Path,
        progress: Progress,
        *,
        refresh: bool = False,
        usual: str | None = None,
    ) -> None:
        """`usual` is the index that the user's own pip or uv asks, unless that is the public one."""
        self.usual = usual or _default_index(cache)
        self.refresh = refresh
        self.sources = replace(sources, index_url=sources.index_url or _default_index(cache))
        self._client = client
        self._cache = cache
        self._progress = progress
        self._pages: dict[str, list[Listed] | None] = {}
        self._releases: dict[str, tuple[Release, ...]] = {}
        self._hashes: dict[Path, str] = {}
        self._listings: dict[tuple[str, str], list[Listed]] = {}
        self._fetching: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def main(self) -> str:
        assert self.sources.index_url
        return self.sources.index_url

    @property
    def urls(self) -> tuple[str, ...]:
        return () if self.sources.no_index else (*self.sources.extra_index_urls, self.main)

    def stands_for(self, url: str) -> bool:
        """Whether a file means the public index by this address. The main index is then asked in its place."""
        is_former_address = (urlsplit(url).hostname or "").endswith(".python.org")
        return is_former_address or bare_index(url) == bare_index(_default_index(self._cache))

    def place_of(self, package: str) -> str:
        """In words, for a package that is not there."""
        tied = dict(self.sources.package_indexes).get(package)
        return without_credentials(tied) if tied else str(self)

    @property
    def is_public(self) -> bool:
        return self.urls == (_default_index(self._cache),)

    def __str__(self) -> str:
        return without_credentials(", ".join((*self.urls, *self.sources.find_links))) or "no index"

    def releases(self, package: str) -> tuple[Release, ...]:
        """In version order. Empty for a package that no source has."""
        if package not in self._releases:
            tied = dict(self.sources.package_indexes).get(package)
            files = [] if tied else [file for file in self._linked() if file.package == package]
            for index in [tied] if tied else self.urls:
                page = self._listed_at(index, package, is_flat=self.sources.is_flat(index))
                files += page or []
                self._listings[package, index] = page or []
                if page is not None and self.sources.index_strategy in (None, "first-index"):
                    break
            self._releases[package] = group_releases(files)
        return self._releases[package]

    def releases_at(self, place: str, package: str, *, is_flat: bool = False) -> tuple[Release, ...]:
        """Those of one index or folder, which need not be among the sources."""
        return group_releases(
            self._listed_at(place, package, is_flat=is_flat or self.sources.is_flat(place)) or ()
        )

    def _listed_at(self, place: str, package: str, *, is_flat: bool) -> list[Listed] | None:
        if is_flat:
            return [file for file in self._page(place, None) or () if file.package == package]
        try:
            return self._page(f"{place.rstrip('/')}/{package}/", package)
        except IndexRefused:
            if not self.sources.refuses_unknown_names(place):
                raise
            return None

    def release(self, package: str, version: Version) -> Release | None:
        return next((release for release in self.releases(package) if release.version == version), None)

    def origin(self, package: str, version: Version) -> str | None:
        """The index that lists it, or else the `--find-links` that does."""
        self.releases(package)
        places = [(at, files) for (name, at), files in list(self._listings.items()) if name == package]
        for place, files in (
            *places,
            *((link, self._page(link, None) or []) for link in self.sources.find_links),
        ):
            if any(each.package == package and Version(each.version) == version for each in reversed(files)):
                return place
        return None

    def own_sources(self, versions: Pins) -> dict[str, tuple[str, str]]:
        """pip's option and the address, for each that does not come from the usual index."""
        origins = {name: self.origin(name, version) for name, version in versions.items() if name != PYTHON}
        return {
            name: (self.option_for(at), without_login(at))
            for name, at in origins.items()
            if at and at != self.usual
        }

    def option_for(self, origin: str) -> str:
        """pip's option that names it."""
        if self.sources.is_flat(origin):
            return "--find-links"
        return "--index-url" if origin == self.sources.index_url else "--extra-index-url"

    def is_shadowed(self, package: str, version: Version | None) -> bool:
        """Whether `==1.2` would install a `1.2+patched` that is listed beside it."""
        listed = [each.version for each in self._releases.get(package, ())]
        if (
            not version
            or version.local
            or not any(each.local and each.public == version.public for each in listed)
        ):
            return False
        return version in listed

    def required(self, package: str, where: str) -> tuple[Release, ...]:
        """The releases of a package that the user has named, `where` being the place."""
        if releases := self.releases(package):
            return releases
        raise BadInput(
            f"{where}: no package named {package!r} is in {self.place_of(package)}. Check its spelling and the index."
        )

    def fetch_all(self, packages: Iterable[str]) -> None:
        with ThreadPoolExecutor(_FETCHERS) as pool:
            list(pool.map(self.releases, packages))

    def uploads(self, pins: Pins) -> dict[str, datetime]:
        releases = {name: self.release(name, version) for name, version in pins.items()}
        return {name: release.uploaded for name, release in releases.items() if release and release.uploaded}

    def day_after(self, pins: Pins) -> datetime | None:
        newest = max(self.uploads(pins).values(), default=None)
        return newest and (newest + DAY).astimezone(UTC)

    def with_local_builds(self, lock: Lock) -> Lock:
        builds = {
            name: self._hash_of(path)
            if (path := local_path(value))
            else self._local_build(name, lock.version_of(name))
            for name, value in lock.packages.items()
        }
        return replace(
            lock,
            local_builds={name: build for name, build in builds.items() if build},
            shadowed=frozenset(
                name for name in lock.packages if self.is_shadowed(name, lock.version_of(name))
            ),
        )

    def _hash_of(self, path: Path) -> str | None:
        """Of a wheel, or of a project's folder without what building it leaves there."""
        if path not in self._hashes:
            stamps: dict[str, str] = {}
            for parent, folders, names in os.walk(path):
                folders[:] = [each for each in folders if not _MADE_BY_TOOLS.fullmatch(each)]
                files = [f"{parent}/{name}" for name in names if not _MADE_BY_TOOLS.fullmatch(name)]
                stamps |= {} if "pyvenv.cfg" in names else {file: stamp_of(file) for file in files}
            self._hashes[path] = self._content_hash(path) if path.is_file() else digest(stamps)
        return self._hashes[path]

    def _local_build(self, package: str, version: Version | None) -> str | None:
        """A hash of the release's files in `--find-links` folders, if it has any there."""
        tied = dict(self.sources.package_indexes).get(package, "")
        if self.sources.is_flat(tied):
            self.releases(package)
        hashes = [
            self._content_hash(path)
            for file in (*self._linked(), *self._listings.get((package, tied), ()))
            if file.package == package and Version(file.version) == version and (path := local_path(file.url))
        ]
        return digest(*hashes) if hashes else None

    def _content_hash(self, path: Path) -> str:
        stat = path.stat()
        entry = self._cache / f"{digest(path, stat.st_size, stat.st_ctime_ns)}.json"
        if (known := read_cached(entry)) is None:
            with path.open("rb") as file:
                known = hashlib.file_digest(file, "sha256").hexdigest()
            write_cached(entry, known)
        return str(known)

    def _linked(self) -> list[Listed]:
        files = []
        for link in self.sources.find_links:
            page = self._page(link, None)
            if page is None:
                raise BadInput(
                    f"--find-links {local_path(link) or without_credentials(link)} does not exist."
                )
            files += page
        return files

    def _page(self, url: str, package: str | None) -> list[Listed] | None:
        with self._fetching[url]:
            if url not in self._pages:
                path = local_path(url)
                try:
                    self._pages[url] = _read(path, package) if path else self._fetch(url, package)
                except ValueError as error:
                    raise MachineFault(f"{without_credentials(url)} is not an index page: {error}") from error
            return self._pages[url]

    def _fetch(self, url: str, package: str | None) -> list[Listed] | None:
        entry = self._cache / f"{digest(url)}.json"
        known = read_cached(entry) or {}
        files = [Listed(*file) for file in known.get("files", ())]
        if time.time() < known.get("fresh_until", 0) and not self.refresh:
            return files
        if os.environ.get("UV_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            if not known:
                raise MachineFault(
                    f"UV_OFFLINE is set, and {without_credentials(url)} was never read. Unset it."
                )
            return files
        headers = {"Accept": _ACCEPT} | ({"If-None-Match": known["etag"]} if known.get("etag") else {})
        try:
            response = self._client.get(url, headers)
            if response is not None and response.status_code != 304 and package:
                _check_is_a_listing(url, package, response.content)
        except IndexUnreachable:
            if not known or self.refresh:
                raise
            self._progress.note(
                f"{without_credentials(url)} does not answer. Using the copy from an earlier run."
            )
            return files
        if response is None:
            return None
        if response.status_code != 304:
            body = hashlib.sha256(response.content).hexdigest()
            if body != known.get("body"):
                files = parse_page(response.content, str(response.url.copy_with(userinfo=b"")), package)
            known = {"body": body, "etag": response.headers.get("etag"), "files": files}
        lifetime = re.search(r"max-age=(\d+)", response.headers.get("cache-control", ""))
        seconds = int(lifetime[1]) if lifetime else 0 if is_on_this_machine(url) else _DEFAULT_LIFETIME
        write_cached(entry, known | {"fresh_until": time.time() + seconds})
        return files


def _check_is_a_listing(url: str, package: str, body: bytes) -> None:
    """A maintenance or login page can come with status 200. A real one has a file, or at least names the package."""
    name = "[-_.]+".join(map(re.escape, package.split("-"))).encode()
    if not re.search(
        rb'\.(whl|tar\.gz|zip)\b|"files"|pypi:repository|(links for |<title>)' + name, body, re.I
    ):
        raise IndexUnreachable(
            f"{without_credentials(url)} answered with a page that lists no releases. "
            "Try again later; finished probes are kept."
        )


def is_on_this_machine(url: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", urlsplit(url).hostname or ""))


def local_path(url: str) -> Path | None:
    return Path(url2pathname(urlsplit(url).path)) if url.startswith("file:") else None


def _read(path: Path, package: str | None) -> list[Listed] | None:
    if package is None and path.is_dir():
        return list_folder(path)
    page = path / "index.html" if package else path
    return parse_page(page.read_bytes(), page.as_uri(), package) if page.is_file() else None
