"""Reading a text file however it was saved."""

import io
import tokenize
from contextlib import suppress
from pathlib import Path

from triage.model.errors import BadInput


def open_bytes(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    with open_bytes(path) as file:
        data = file.read()
    with suppress(SyntaxError):
        if path.suffix.lower() == ".py":
            return decode_text(data, tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    return decode_text(data)


def decode_text(data: bytes, declared: str = "utf-8") -> str:
    """By its byte-order mark, or as declared, or as Windows saves it. Lines end with `\\n`."""
    if data.isascii():  # Spares most commands the library's import, which takes a tenth of a second.
        text = data.decode()
    else:
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=[declared, "windows-1252"]).unicode_markup or ""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
