"""A wheel's files, read by range requests without downloading it."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from triage.model.files import write_atomically
from triage.model.release import Release, ReleaseFile
from triage.releases.http import IndexClient, Part
from triage.releases.index import local_path

# Enough for all of a small wheel, or for the directory of most large ones, in one request.
_FIRST_READ = 200_000
_LEAST_READ = 60_000
_LARGEST_MEMBER = 4 * 10**6
# Skipping fewer bytes than this is not worth another request. A long span is cut, to fetch its parts side by side.
_SHORTEST_GAP, _LONGEST_SPAN, _AT_ONCE = 200_000, 2 * 10**6, 6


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
    def __init__(self, client: IndexClient, file: ReleaseFile, most: int) -> None:
        self._client, self._file, self._most = client, file, most
        self._parts = [self._fetch(f"-{_FIRST_READ}")]
        self._position = 0

    def prefetch(self, spans: Iterable[tuple[int, int]]) -> None:
        joined: list[tuple[int, int]] = []
        for start, stop in sorted(span for span in spans if not self._part_with(*span)):
            if joined and start - joined[-1][1] < _SHORTEST_GAP and stop - joined[-1][0] < _LONGEST_SPAN:
                start = joined.pop()[0]
            joined.append((start, stop))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            self._parts += pool.map(lambda span: self._fetch_span(*span), joined)

    def _part_with(self, start: int, stop: int) -> Part | None:
        return next((p for p in self._parts if p.offset <= start and stop <= p.offset + len(p.data)), None)

    def _fetch_span(self, start: int, stop: int) -> Part:
        return self._fetch(f"{start}-{stop - 1}", stop - start)

    def _fetch(self, wanted: str, size: int = 0) -> Part:
        if (part := self._client.get_range(self._file.url, wanted, max(self._most, size))) is None:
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
        if not (part := self._part_with(start, stop)):
            self._parts.append(part := self._fetch_span(start, min(max(stop, start + _LEAST_READ), total)))
        self._position = stop
        return part.data[start - part.offset : stop - part.offset]


class Wheel:
    def __init__(self, file: ReleaseFile, client: IndexClient, cache: Path, most: int) -> None:
        """From a server that ignores ranges, only a wheel of at `most` so many bytes is taken."""
        self._cache = cache
        try:
            self._source = local_path(file.url) or _RemoteFile(client, file, most)
            self._zip = zipfile.ZipFile(self._source)
        except (zipfile.BadZipFile, OSError) as error:
            raise Damaged from error

    def close(self) -> None:
        self._zip.close()

    def names(self) -> list[str]:
        return list(self._zip.NameToInfo)

    def prefetch(self, names: Collection[str]) -> None:
        """In a few long requests, and not one for each."""
        if isinstance(self._source, _RemoteFile) and len(names) > 1:
            starts = sorted(info.header_offset for info in self._zip.infolist())
            ends = dict(zip(starts, [*starts[1:], self._zip.start_dir], strict=True))
            wanted = (self._zip.NameToInfo[name] for name in names)
            self._source.prefetch(
                (each.header_offset, ends[each.header_offset])
                for each in wanted
                if each.file_size <= _LARGEST_MEMBER
            )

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
        data = self._kept(info) if keep else self._read(info)
        return data.decode(errors="replace").replace("\r\n", "\n")

    def _kept(self, info: zipfile.ZipInfo) -> bytes:
        key = f"{info.filename} {info.CRC} {info.file_size}"
        entry = self._cache / hashlib.sha256(key.encode()).hexdigest()[:32]
        try:
            return zlib.decompress(entry.read_bytes())
        except (OSError, zlib.error):
            write_atomically(entry, zlib.compress(data := self._read(info), 1))
            return data

    def _read(self, info: zipfile.ZipInfo) -> bytes:
        try:
            return self._zip.read(info)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError) as error:
            raise Damaged from error
