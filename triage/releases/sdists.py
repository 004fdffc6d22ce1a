"""The files of a release that has no wheel."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from triage.model.release import Release, ReleaseFile
from triage.releases.http import IndexClient
from triage.releases.index import local_path
from triage.releases.wheels import Unreadable

_LARGEST = 50 * 10**6
_LARGEST_MEMBER = 4 * 10**6


def sdist_of(release: Release) -> ReleaseFile | None:
    return next((file for file in release.files if file.name.endswith((".tar.gz", ".zip"))), None)


def download(release: Release, client: IndexClient) -> bytes:
    if not (file := sdist_of(release)):
        raise Unreadable
    if path := local_path(file.url):
        return path.read_bytes()
    if not (part := client.get_range(file.url, "0-", _LARGEST)):
        raise Unreadable
    return part.data


def sources_in(archive: bytes) -> dict[str, str]:
    """Its Python files and its pyproject.toml, by the paths that they would have once installed."""
    try:
        return {
            name.partition("/")[2].removeprefix("src/"): content.decode(errors="replace")
            for name, content in (_from_zip if is_zip(archive) else _from_tar)(io.BytesIO(archive))
        }
    except (tarfile.TarError, zipfile.BadZipFile, RuntimeError, zlib.error, EOFError, OSError) as error:
        raise Unreadable from error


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
