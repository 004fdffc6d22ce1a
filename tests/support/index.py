"""A package index on loopback."""

import html
import json
import marshal
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.metadata import distribution
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.packages import CODE, wheel
from tests.support.serving import Request, Response, Server

FIRST_DAY = datetime(2021, 1, 1, tzinfo=UTC)


@dataclass
class Upload:
    package: str
    version: str
    data: bytes
    at: datetime
    python: str | None
    yanked: bool = False


def _applies(requirement: Requirement) -> bool:
    return not requirement.marker or requirement.marker.evaluate({"extra": ""})


def _bytecode(path: str, source: str | bytes) -> bytes:
    """Of the kind that Python checks by the source's hash."""
    source = source.encode() if isinstance(source, str) else source
    code = compile(source, path, "exec", dont_inherit=True)
    return MAGIC_NUMBER + (0b11).to_bytes(4, "little") + source_hash(source) + marshal.dumps(code)


@cache
def _repacked(package: str) -> tuple[str, bytes]:
    installed = distribution(package)
    files: dict[str, str | bytes] = {
        str(file): file.read_binary()
        for file in installed.files or ()
        if file.suffix != ".pyc" and file.parts[0] != ".." and not file.parts[0].endswith(".dist-info")
    }
    # Or each test would compile them twice, in its first probe and then for the others.
    for path in [path for path in files if path.endswith(".py")]:
        with suppress(SyntaxError):
            files[cache_from_source(path)] = _bytecode(path, files[path])
    files["{info}/entry_points.txt"] = installed.read_text("entry_points.txt") or ""
    headers = [f"Requires-Dist: {each}" for each in installed.requires or () if _applies(Requirement(each))]
    return wheel(canonicalize_name(package), installed.version, files, headers)


class Index:
    def __init__(self) -> None:
        self.uploads: dict[str, Upload] = {}
        self.claimed_sizes: dict[str, int] = {}
        self.requests: list[str] = []
        self.dated = self.speaks_json = self.serves_ranges = self.allows_caching = True
        self.interfere: Callable[[Request], Response | None] = lambda request: None
        self._server = Server(self._answer)
        self.url = f"{self._server.url}/simple"

    def close(self) -> None:
        self._server.close()

    def upload(
        self,
        package: str,
        version: str,
        file: tuple[str, bytes],
        day: int | None = None,
        python: str | None = None,
    ) -> None:
        """By default, ten days after the last upload."""
        last = max((each.at for each in self.uploads.values()), default=FIRST_DAY)
        at = last + timedelta(days=10) if day is None else FIRST_DAY + timedelta(days=day)
        self.uploads[file[0]] = Upload(package, version, file[1], at, python)

    def publish(
        self,
        package: str,
        version: str,
        code: str | Mapping[str, str | bytes] = "",
        *,
        requires: Sequence[str] = (),
        day: int | None = None,
        python: str | None = None,
        headers: Sequence[str] = (),
    ) -> None:
        """`code` is a key of CODE, the package's `__init__.py`, or all of its files."""
        files = {f"{package}/__init__.py": CODE.get(code, code)} if isinstance(code, str) else code
        lines = [*headers, *(f"Requires-Dist: {each}" for each in requires)]
        lines += [f"Requires-Python: {python}"] if python else []
        self.upload(package, version, wheel(package, version, files, lines), day, python)

    def history(self, package: str, states: str) -> None:
        """`oox` is 1.0, 1.1 and 1.2. With spaces, `oo x` is 1.0.0, 1.0.1 and 1.1.0. A `u` does not resolve."""
        if " " in states:
            versions = {
                f"1.{m}.{p}": s for m, series in enumerate(states.split()) for p, s in enumerate(series)
            }
        else:
            versions = {f"1.{minor}": state for minor, state in enumerate(states)}
        for version, state in versions.items():
            self.publish(package, version, state, requires=["nowhere"] if state == "u" else [])

    def mirror(self, *packages: str) -> None:
        """Real tools such as pytest, as they are installed here, with all that they need."""
        for package in packages:
            installed = distribution(package)
            needs = [each for each in map(Requirement, installed.requires or ()) if _applies(each)]
            self.upload(canonicalize_name(package), installed.version, _repacked(package), day=0)
            self.mirror(*(each.name for each in needs))

    def yank(self, package: str, version: str) -> None:
        for each in self.uploads.values():
            each.yanked |= (each.package, each.version) == (package, version)

    def _answer(self, request: Request) -> Response:
        self.requests.append(request.path)
        kind, _, name = request.path.strip("/").partition("/")
        if response := self.interfere(request):
            return response
        if kind == "files" and name in self.uploads:
            return self._file(self.uploads[name].data, request.headers.get("range", ""))
        listed = {file: each for file, each in self.uploads.items() if each.package == name}
        if kind != "simple" or not listed:
            return Response(404)
        return self._json_page(name, listed) if self.speaks_json else self._html_page(listed)

    def _file(self, data: bytes, wanted: str) -> Response:
        headers = {"Cache-Control": "max-age=365000000, immutable"} if self.allows_caching else {}
        if not self.serves_ranges:
            return Response(200, data, headers)
        headers["Accept-Ranges"] = "bytes"
        if not (span := re.fullmatch(r"bytes=(\d*)-(\d*)", wanted)):
            return Response(200, data, headers)
        first = int(span[1]) if span[1] else max(len(data) - int(span[2]), 0)
        last = min(int(span[2]), len(data) - 1) if span[1] and span[2] else len(data) - 1
        return Response(
            206, data[first : last + 1], headers | {"Content-Range": f"bytes {first}-{last}/{len(data)}"}
        )

    def _json_page(self, name: str, listed: Mapping[str, Upload]) -> Response:
        files = [
            {
                "filename": file,
                "url": f"/files/{file}",
                "hashes": {},
                "size": self.claimed_sizes.get(name, len(each.data)),
            }
            | {"yanked": each.yanked, "requires-python": each.python}
            | ({"upload-time": f"{each.at:%Y-%m-%dT%H:%M:%SZ}"} if self.dated else {})
            for file, each in listed.items()
        ]
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
        return Response(
            200, json.dumps(page).encode(), {"Content-Type": "application/vnd.pypi.simple.v1+json"}
        )

    def _html_page(self, listed: Mapping[str, Upload]) -> Response:
        links = [
            f'<a href="/files/{file}"{" data-yanked" * each.yanked}'
            + (f' data-requires-python="{html.escape(each.python)}"' if each.python else "")
            + f">{file}</a>"
            for file, each in listed.items()
        ]
        return Response(200, "\n".join(links).encode(), {"Content-Type": "text/html"})
