"""A wheel's files, read by range requests without downloading it."""

import hashlib
import io
import zipfile
import zlib
from pathlib import Path

from triage.model.files import write_atomically
from triage.model.release import Release, ReleaseFile
from triage.releases.http import IndexClient, Part
from triage.releases.index import local_path

# Enough for all of a small wheel, or for the directory of most large ones, in one request.
_FIRST_READ = 200_000
_LEAST_READ = 60_000
_LARGEST_MEMBER = 4 * 10**6


class Unreadable(Exception):
    """The release has no wheel that can be read cheaply. It would be the same tomorrow."""


class Damaged(Unreadable):
    """What was downloaded is no archive, or not the one that the index lists. Tomorrow's may be whole."""


def source_wheel(release: Release) -> ReleaseFile | None:
    """The wheel to read. Their Python files are alike, so a pure one is best."""
    wheels = [file for file in release.files if file.is_wheel]
    return min(
        wheels, key=lambda file: ("-none-any" not in file.name, "linux" not in file.name), default=None
    )


class _RemoteFile(io.RawIOBase):
    def __init__(self, client: IndexClient, file: ReleaseFile, first_read: int) -> None:
        self._client, self._file, self._most = client, file, max(first_read, 2 * 10**6)
        self._parts = [self._fetch(f"-{first_read}")]
        self._position = 0

    def _fetch(self, wanted: str) -> Part:
        if (part := self._client.get_range(self._file.url, wanted, self._most)) is None:
            raise Unreadable
        if self._file.size not in (None, part.file_size):
            raise Damaged
        return part

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._position = max(offset + (0, self._position, self._parts[0].file_size)[whence], 0)
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        total = self._parts[0].file_size
        start, stop = self._position, total if size < 0 else min(self._position + size, total)
        if start >= stop:
            return b""
        part = next((p for p in self._parts if p.offset <= start and stop <= p.offset + len(p.data)), None)
        if part is None:
            self._parts.append(
                part := self._fetch(f"{start}-{min(max(stop, start + _LEAST_READ), total) - 1}")
            )
        self._position = stop
        return part.data[start - part.offset : stop - part.offset]


class Wheel:
    def __init__(self, file: ReleaseFile, client: IndexClient, cache: Path, *, whole: bool = False) -> None:
        self._cache = cache
        first_read = file.size if whole and file.size else _FIRST_READ
        try:
            self._zip = zipfile.ZipFile(local_path(file.url) or _RemoteFile(client, file, first_read))
        except (zipfile.BadZipFile, OSError) as error:
            raise Damaged from error

    def close(self) -> None:
        self._zip.close()

    def checksums(self) -> dict[str, int]:
        """For each file but the metadata."""
        return {
            info.filename: info.CRC for info in self._zip.infolist() if ".dist-info/" not in info.filename
        }

    def metadata(self) -> str:
        name = next((name for name in self._zip.namelist() if name.endswith(".dist-info/METADATA")), "")
        return self.text(name, keep=False) or ""

    def text(self, name: str, *, keep: bool = True) -> str | None:
        """Most files stay the same for several releases, so each content is fetched once."""
        info = self._zip.NameToInfo.get(name)
        if info is None or info.file_size > _LARGEST_MEMBER:
            return None
        entry = self._cache / hashlib.sha256(f"{name} {info.CRC} {info.file_size}".encode()).hexdigest()[:32]
        try:
            data = zlib.decompress(entry.read_bytes())
        except (OSError, zlib.error):
            try:
                data = self._zip.read(info)
            except (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError) as error:
                raise Damaged from error
            if keep:
                write_atomically(entry, zlib.compress(data, 1))
        return data.decode(errors="replace").replace("\r\n", "\n")
