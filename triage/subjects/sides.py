"""Reading what `--good` and `--bad` name."""

import re
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_name

from triage.intake.environments import parse_environment
from triage.intake.environments.file import File
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, as_version
from triage.model.errors import BadInput, without_credentials
from triage.model.header import parse_moment
from triage.model.side import AtBranch, AtRelease, Side
from triage.releases.repository import split_reference
from triage.subjects.environment import read_any_environment
from triage.subjects.project import repository_of

_OF_A_PACKAGE = re.compile(r"([A-Za-z0-9][\w.-]*) *(==|@) *(\S+)")
_FILE = re.compile(r".*\.(txt|lock|toml|json|ya?ml|in)|\.{0,2}/.*|\.?venv.*")
# Only the packages that the subject uses are taken from a side, so more do no harm.
_EVERYTHING = Wanted(tests=True)


def read_side(option: str, text: str) -> Side:
    if Path(text).exists():
        return stated_in(Path(text))
    with suppress(ValueError):
        return parse_moment(text)
    if version := as_version(text):
        return AtRelease(version)
    if named := _OF_A_PACKAGE.fullmatch(text):
        package, sign, value = canonicalize_name(named[1]), named[2], named[3]
        with suppress(ValueError):
            address, reference = split_reference(value)
            return AtBranch(reference, package, address)
        if sign == "@":
            return AtBranch(value, package)
        if version := as_version(value):
            return AtRelease(version, package)
    if re.fullmatch(r"[^-].*:.+", text) and "://" not in text:
        return _at_revision(option, text)
    if (
        re.fullmatch(r"[A-Za-z0-9][\w./~^-]*", text)
        and not _FILE.fullmatch(text)
        and not re.match(r"\d+[-/]\d+[-/]\d", text)
    ):
        return AtBranch(text)
    raise BadInput(
        f"{option} {without_credentials(text)}: "
        "neither a file nor a date such as 2023-10-01, a version such as click==8.3.0, "
        "a revision of a lock file such as HEAD~1:uv.lock, or a branch such as click@main."
    )


def stated_in(path: Path) -> Environment:
    stated = read_any_environment(path, _EVERYTHING).stated
    if not (stated.packages or stated.addresses or stated.folders):
        raise BadInput(
            f"{path}: no package with a version was found. Make such a list with: pip freeze > {path}"
        )
    return stated


def _at_revision(option: str, text: str) -> Environment:
    revision, _, path = text.rpartition(":")
    # git counts a path from the top of the repository, where a user means the folder that they are in.
    for folder in (Path(), repository_of(Path.cwd()) or Path()):
        try:
            return parse_environment(File.at_revision(revision, folder / path), _EVERYTHING)
        except FileNotFoundError as error:
            reason = str(error).removeprefix("fatal: ").rstrip(".")
    raise BadInput(f"{option} {text}: {reason}. To see its revisions: git log --oneline -- {path}")
