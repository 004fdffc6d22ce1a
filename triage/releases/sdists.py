"""The files of a release that has no wheel."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator

from triage.model.release import Release, ReleaseFile
from triage.releases.http import IndexClient
from triage.releases.index import local_path
from triage.releases.wheels import Damaged, Unreadable

_LARGEST = 50 * 10**6
_LARGEST_MEMBER = 4 * 10**6
_OPENS_A_PACKAGE = re.compile(r"\w+/(\w+/)?__init__\.py")
_ARCHIVE_SIGNS = (b"\x1f\x8b", b"PK")
_FOR_DEVELOPERS = re.compile(
    r"(tests?|test_\w+|docs?|examples|benchmarks|setup|conftest|noxfile|versioneer|pyproject)\b"
)


def sdist_of(release: Release) -> ReleaseFile | None:
    return next((file for file in release.files if file.name.endswith((".tar.gz", ".zip"))), None)


def download(release: Release, client: IndexClient) -> bytes:
    if not (file := sdist_of(release)):
        raise Unreadable
    if path := local_path(file.url):
        return path.read_bytes()
    if not (part := client.get_range(file.url, "0-", _LARGEST)):
        raise Unreadable
    if file.size not in (None, len(part.data)) or not part.data.startswith(_ARCHIVE_SIGNS):
        raise Damaged
    return part.data


def sources_in(archive: bytes) -> dict[str, str]:
    """Its Python files and its pyproject.toml, by the paths that they would have once installed."""
    try:
        return {
            name.partition("/")[2].removeprefix("src/"): content.decode(errors="replace")
            for name, content in (_from_zip if is_zip(archive) else _from_tar)(io.BytesIO(archive))
        }
    except (tarfile.TarError, zipfile.BadZipFile, RuntimeError, zlib.error, EOFError, OSError) as error:
        raise Damaged from error


class Sdist:
    """The packages in one, read as a wheel is."""

    def __init__(self, archive: bytes) -> None:
        sources = {name.removeprefix("lib/"): text for name, text in sources_in(archive).items()}
        # A namespace package has its `__init__.py` files one level down.
        packages = {each.partition("/")[0] for each in sources if _OPENS_A_PACKAGE.fullmatch(each)}
        self._sources = {name: text for name, text in sources.items() if _is_installed(name, packages)}
        if not self._sources:
            raise Unreadable

    def close(self) -> None:
        pass

    def names(self) -> list[str]:
        return list(self._sources)

    def prefetch(self, names: Collection[str]) -> None:
        pass

    def checksums(self) -> dict[str, int]:
        return {name: zlib.crc32(text.encode()) for name, text in self._sources.items()}

    def text(self, name: str, *, keep: bool = True) -> str | None:
        return self._sources.get(name)


def _is_installed(name: str, packages: Collection[str]) -> bool:
    """A guess, since only its build could tell."""
    top, is_in_a_folder, _ = name.partition("/")
    return not _FOR_DEVELOPERS.match(top) and (not is_in_a_folder or top in packages)


def is_zip(archive: bytes) -> bool:
    return zipfile.is_zipfile(io.BytesIO(archive))


def _is_source(name: str, size: int) -> bool:
    return name.endswith((".py", "/pyproject.toml")) and size < _LARGEST_MEMBER


def _from_tar(archive: io.BytesIO) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=archive) as files:
        for member in files:
            if (
                _is_source(member.name, member.size)
                and member.isfile()
                and (opened := files.extractfile(member))
            ):
                yield member.name, opened.read()


def _from_zip(archive: io.BytesIO) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as files:
        for member in files.infolist():
            if _is_source(member.filename, member.file_size):
                yield member.filename, files.read(member)
