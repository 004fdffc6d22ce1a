"""The files of a release that has no wheel."""

import io
import tarfile
import zlib

from triage.model.release import Release, ReleaseFile
from triage.releases.http import IndexClient
from triage.releases.index import local_path
from triage.releases.wheels import Unreadable

_LARGEST = 50 * 10**6
_LARGEST_MEMBER = 4 * 10**6


def sdist_of(release: Release) -> ReleaseFile | None:
    return next((file for file in release.files if file.name.endswith(".tar.gz")), None)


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
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            return {
                member.name.partition("/")[2].removeprefix("src/"): opened.read().decode(errors="replace")
                for member in files
                if member.name.endswith((".py", "/pyproject.toml")) and member.size < _LARGEST_MEMBER
                if member.isfile() and (opened := files.extractfile(member))
            }
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise Unreadable from error
