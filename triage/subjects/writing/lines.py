"""Writing an answer into requirements files, plain or compiled by pip-tools or uv."""

import codecs
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from uv import find_uv_bin

from triage.model.errors import BadInput
from triage.model.files import write_atomically
from triage.model.repair import Repair
from triage.model.text import read_text
from triage.subjects.writing.caps import (
    OUR_REASON,
    exact_pins,
    new_requirement,
    pin_python,
    reasons,
    rewritten,
    run_tool,
)

_LINE = re.compile(r"(\s*)([A-Za-z0-9][^#\\]*?)(\s+#.*|\s*(?:--hash|\\).*|\s*)")
_INCLUDES = re.compile(r"^(?:-r|-c|--requirement|--constraint)[ =]*([^\s:]+)\s*(?:#.*)?$", re.MULTILINE)
# Of the options in a compiled file's header, those that change what is written, and take no path or address.
_HARMLESS = re.compile(
    r"--(generate-hashes|allow-unsafe|universal|(no-)?strip-(extras|markers)|no-annotate|no-emit-index-url"
    r"|(annotation-style|python-version|python-platform|resolver)=[\w.-]+)"
)


@dataclass(frozen=True)
class Requirements:
    listed: Sequence[Path]
    """The first gains what no file names yet."""
    asked: Sequence[Requirement] = ()
    """What a new file begins with."""

    def files(self) -> list[Path]:
        return [*_with_included(self.listed), self.listed[0].with_name(".python-version")]

    def write(self, answer: Repair) -> None:
        main, unnamed = self.listed[0], reasons(answer)
        if not main.exists():
            write_atomically(
                main, "".join(f"{each}\n" for each in dict.fromkeys(map(str, self.asked))).encode()
            )
        for path in _with_included(self.listed):
            lines = [_edited(answer, line, path, unnamed) for line in read_text(path).splitlines()]
            _save(path, lines)
        additions = [f"{new_requirement(answer, name)}  # {reason}" for name, reason in unnamed.items()]
        _save(main, [*read_text(main).splitlines(), *additions])
        pin_python(answer, main.parent)


@dataclass(frozen=True)
class Compiled:
    listed: Sequence[Path]

    @property
    def _pairs(self) -> list[tuple[Path, Path]]:
        return [(each.with_suffix(".in"), each) for each in self.listed if each.with_suffix(".in").is_file()]

    def files(self) -> list[Path]:
        return [*Requirements([source for source, _ in self._pairs]).files(), *self.listed]

    def write(self, answer: Repair) -> None:
        Requirements([source for source, _ in self._pairs], ()).write(answer)
        for source, compiled in self._pairs:
            header = re.search(r"^#\s+((pip-compile|uv pip compile)\b.*)", read_text(compiled), re.MULTILINE)
            options = list(filter(_HARMLESS.fullmatch, shlex.split(header[1]))) if header else []
            files = [source.name, f"--output-file={compiled.name}", *options, *exact_pins(answer)]
            if header and header[2] == "pip-compile" and (tool := shutil.which("pip-compile")):
                run_tool([tool, *files], source.parent)
                continue
            python = (
                []
                if any("python-version" in each for each in options)
                else [f"--python-version={answer.python}"]
            )
            named = [f"--custom-compile-command={header[1]}"] if header else []
            run_tool(
                [
                    find_uv_bin(),
                    "pip",
                    "compile",
                    *(e for e in files if "resolver" not in e),
                    *python,
                    *named,
                ],
                source.parent,
            )


def _with_included(files: Sequence[Path]) -> list[Path]:
    """Only those beside or below the first, and no compiled one, which its own tool writes."""
    found = list(files)
    for path in found:
        named = (path.parent / each for each in _INCLUDES.findall(read_text(path) if path.is_file() else ""))
        for each in map(Path.resolve, named):
            is_ours = each.is_relative_to(files[0].resolve().parent) and each.is_file()
            is_compiled = each.suffix == ".txt" and each.with_suffix(".in").is_file()
            if is_ours and not is_compiled and each not in map(Path.resolve, found):
                found.append(each)
    return found


def _edited(answer: Repair, line: str, path: Path, unnamed: dict[str, str]) -> str:
    parts = _LINE.fullmatch(line)
    try:
        change = rewritten(answer, parts[2]) if parts else None
    except InvalidRequirement:
        return line
    if not (parts and change):
        return line
    (name, text), rest = change, parts[3]
    unnamed.pop(name, None)
    if "--hash" in rest or "\\" in rest:
        if text != parts[2]:
            raise BadInput(f"{path.name} has hashes for {name}, and no .in file to compile new ones from.")
        return line
    reason = reasons(answer).get(name)
    if text == parts[2] and not reason:
        return line
    return f"{parts[1]}{text}{OUR_REASON.sub('', rest).rstrip()}" + (f"  # {reason}" if reason else "")


def _save(path: Path, lines: Sequence[str]) -> None:
    """With the file's own line ends. pip reads UTF-8 everywhere, so what was saved otherwise becomes that."""
    if list(lines) != read_text(path).splitlines():
        old = path.read_bytes()
        end = "\r\n" if b"\r" in old else "\n"
        mark = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8)
        write_atomically(path, mark + "".join(f"{line}{end}" for line in lines).encode())
