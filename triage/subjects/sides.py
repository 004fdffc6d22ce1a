"""Reading what `--good` and `--bad` name."""

import re
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from triage.intake.environment_file import parse_environment
from triage.model.environment import Environment, as_version
from triage.model.errors import BadInput, without_credentials
from triage.model.header import parse_moment
from triage.model.side import AtBranch, AtRelease, Side
from triage.model.text import decode_text
from triage.releases.repository import git_variables, split_reference
from triage.subjects.environment import read_any_environment

_OF_A_PACKAGE = re.compile(r"([A-Za-z0-9][\w.-]*) *(==|@) *(\S+)")
_FILE = re.compile(r".*\.(txt|lock|toml|json|ya?ml|in)|\.{0,2}/.*|\.?venv.*")


def read_side(option: str, text: str, python: str | None = None) -> Side:
    """`python` chooses among the versions of a lock file that has several."""
    if Path(text).exists():
        return stated_in(Path(text), python)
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
        return _at_revision(option, text, python)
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


def stated_in(path: Path, python: str | None = None) -> Environment:
    stated = read_any_environment(path, python).stated
    if not (stated.packages or stated.notes):
        raise BadInput(
            f"{path}: no package with a version was found. Make such a list with: pip freeze > {path}"
        )
    return stated


def _at_revision(option: str, text: str, python: str | None) -> Environment:
    revision, _, path = text.rpartition(":")
    # git counts a path from the top of the repository, where a user means the folder that they are in.
    for spelling in (f"{revision}:./{path}", text):
        shown = subprocess.run(
            ["git", "show", "--end-of-options", spelling], capture_output=True, env=git_variables()
        )
        if shown.returncode == 0:
            return replace(parse_environment(decode_text(shown.stdout), text, python=python), notes=())
    reason = decode_text(shown.stderr).strip().partition("\n")[0].removeprefix("fatal: ").rstrip(".")
    raise BadInput(f"{option} {text}: {reason}. To see its revisions: git log --oneline -- {path}")
