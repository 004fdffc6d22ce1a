"""Values from the command line, checked."""

import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidName, canonicalize_name

from triage.model.errors import BadInput


def parse_packages(names: Iterable[str], option: str = "--package") -> list[str]:
    try:
        return [canonicalize_name(name, validate=True) for name in names]
    except InvalidName as error:
        raise BadInput(f"{option}: {error}. Give a package's name alone.") from error


def parse_ranges(texts: Iterable[str], option: str) -> list[Requirement]:
    """Packages, each with any range."""
    parsed = []
    for text in texts:
        complaint = f"{option}{text}: expected a name with any range, such as 'peft>=0.5'."
        try:
            parsed.append(requirement := Requirement(text))
        except InvalidRequirement as error:
            raise BadInput(complaint) from error
        if requirement.url or requirement.marker or requirement.extras:
            raise BadInput(complaint)
    return parsed


def parse_pair(texts: Sequence[str]) -> list[Requirement]:
    """None, or two packages."""
    pair = parse_ranges(texts, "--package ")
    if pair and not len(pair) == len({canonicalize_name(each.name) for each in pair}) == 2:
        raise BadInput("A grid is of two different packages, as in: --package 'A>=1' --package B")
    return pair


def parse_window(text: str | None) -> SpecifierSet | None:
    try:
        return None if text is None else SpecifierSet(text)
    except InvalidSpecifier as error:
        raise BadInput(f"--range {text}: expected a version specifier, such as '>=1.8,<2'.") from error


def parse_python(text: str | None) -> str | None:
    if text and not re.fullmatch(r"3\.\d+(\.\d+)?", text):
        raise BadInput(f"--python {text}: expected a version, such as 3.10.")
    return text


def parse_repositories(texts: Iterable[str]) -> dict[str, str]:
    repositories = {}
    for text in texts:
        package, _, address = text.partition("=")
        if not address:
            raise BadInput(f"--repo {text}: expected PACKAGE=URL_OR_PATH.")
        is_path = not re.match(r"[\w+]+://|[\w.-]+@[\w.-]+:", address)
        repositories[parse_packages([package], "--repo")[0]] = (
            str(Path(address).expanduser().absolute()) if is_path else address
        )
    return repositories


def parse_shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d+)/(\d+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise BadInput(f"--shard {text}: expected I/N with I from 1 to N, such as 2/3.")
    return int(parts[1]), int(parts[2])


def command_to_repeat(arguments: Sequence[str]) -> str:
    """Without the options that only say what to do with the answer."""
    own = len(arguments) if "--" not in arguments else arguments.index("--")
    kept = [
        word
        for before, word in pairwise(["", *arguments[:own]])
        if word != "--markdown" and "--save" not in (before, word.partition("=")[0])
    ]
    return shlex.join(["triage", *kept, *arguments[own:]])
