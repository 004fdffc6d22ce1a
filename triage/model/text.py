"""Reading a text file however it was saved."""

import codecs
import io
import tokenize
from pathlib import Path

from triage.model.errors import BadInput

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def open_bytes(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.") from error


def read_text(path: Path, *, lenient: bool = False) -> str:
    """The file's text with `\\n` line ends and no byte-order mark."""
    with open_bytes(path) as file:
        return decode_text(file.read(), str(path), lenient=lenient)


def open_text(path: Path) -> io.TextIOWrapper:
    """For a file that is too large to hold. A byte that does not decode is replaced."""
    file = open_bytes(path)
    return io.TextIOWrapper(file, _encoding(file.peek(4)[:4]), errors="replace")


def decode_text(data: bytes, origin: str, *, lenient: bool = False) -> str:
    """`lenient` is for text of which only the ASCII matters, so that any code page will do."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if not lenient:
            line = data.count(b"\n", 0, error.start) + 1
            raise BadInput(
                f"{origin}:{line}: this is not {encoding} text. Save the file as UTF-8."
            ) from error
        is_mostly_utf8 = not data.decode(encoding, "ignore").isascii()
        text = data.decode(encoding if is_mostly_utf8 else "cp1252", "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError:
        return "utf-8"
