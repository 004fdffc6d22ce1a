"""Reading a text file however it was saved."""

import io
from pathlib import Path

from bs4.dammit import UnicodeDammit

from triage.model.errors import BadInput


def open_bytes(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    with open_bytes(path) as file:
        return decode_text(file.read())


def decode_text(data: bytes) -> str:
    """By its byte-order mark, or as UTF-8, or as Windows saves it. Lines end with `\\n`."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
