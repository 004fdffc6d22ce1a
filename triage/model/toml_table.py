"""TOML checked against a pydantic model, with errors that name the file and the line."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from triage.model.errors import BadInput, suggestion


class Table(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"), extra="forbid", frozen=True, defer_build=True
    )


_T = TypeVar("_T", bound=Table)


@dataclass(frozen=True)
class TomlText:
    path: Path
    text: str
    first_line: int = 1

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            cause, _, position = str(error).partition(" (at ")
            line = re.match(r"line (\d+)", position)
            offset = int(line[1]) - 1 if line else self.text.rstrip().count("\n")
            hint = " Use straight quotes." if re.search("[\u2018\u2019\u201c\u201d]", self.text) else ""
            raise BadInput(
                f"{self.path}:{self.first_line + offset}: not valid TOML: {cause}.{hint}"
            ) from error

    def validate(self, model: type[_T], data: object, under: Sequence[str] = ()) -> _T:
        try:
            return model.model_validate(data)
        except ValidationError as errors:
            error = errors.errors()[0]
            keys = [key for key in error["loc"] if isinstance(key, str) and key != "[key]"]
            name = ".".join([*under, *keys])
            if error["type"] == "extra_forbidden":
                known = _keys(model, keys[:-1])
                cause = f"unknown key {name!r}." + (
                    suggestion(keys[-1], known) or f" The keys here are {', '.join(known)}."
                )
            elif error["type"] == "model_type":
                cause = f"{name} must be a table."
            else:
                cause = f"{name}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."
            value = [error["input"]] if isinstance(error["input"], str) else []
            raise BadInput(f"{self.where(*under, *keys, *value)}: {cause}") from errors

    def where(self, *words: str) -> str:
        """`file:line` of the last of these words, each looked for after the one before it."""
        position = 0
        for word in words:
            found = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(self.text, position)
            if found:
                position = found.start()
        return f"{self.path}:{self.first_line + self.text.count(chr(10), 0, position)}"


def _keys(model: type[Table], path: Sequence[str]) -> list[str]:
    fields = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    if not path:
        return list(fields)
    for kind in (fields[path[0]], *get_args(fields[path[0]])):
        if isinstance(kind, type) and issubclass(kind, Table):
            return _keys(kind, path[1:])
    return []
