"""A scenario drafted from a report. Of the report's own header, only packages and versions are kept."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from triage.intake.code import imported_modules
from triage.model.environment import as_version
from triage.model.errors import BadInput
from triage.model.names import distribution, is_alias_target, is_well_known
from triage.model.observation import Raised
from triage.model.pins import name_of, pinned_version
from triage.model.release import Release
from triage.model.report import Report
from triage.model.scenario import Scenario, scenario_from_text
from triage.model.symptom import gist

# A report that names this few packages means each of them. A longer list is just what was installed.
_CHOSEN_BY_HAND = 6
_OWN_FOLDERS = ("src", "app", "lib", "utils", "scripts", "tests", "test", "models", "examples")
_DOWNLOADS = re.compile(
    r"""(?:from_pretrained|hf_hub_download|snapshot_download|load_dataset|pipeline)\(\s*["'\w]"""
)
_USES_GPU = re.compile(r"""\.cuda\(|["']cuda\b|device_map\s*=\s*["']auto|load_in_[48]bit|init_inference\(""")


@dataclass(frozen=True)
class Draft:
    source: str
    obstacles: tuple[str, ...]
    """What may stand between it and a reproduction."""
    refused: tuple[str, ...] = ()
    """Packages that it needs and that are not allowed."""


def draft_scenario(
    report: Report,
    releases: Callable[[str], Sequence[Release]],
    *,
    written_at: datetime | None = None,
    address: str | None = None,
    allowed: Collection[str] | None = None,
    timeout: int | None = None,
) -> Draft:
    """It is marked to run in the sandbox. Without `allowed`, only what the report vouches for is installed."""
    own = _own_header(report.code)
    code = own.code if own else report.code
    # Left in, a header that could not be read would be taken for a second one.
    code = re.sub(r"^# /// script\s*$", "# script", code, flags=re.MULTILINE).strip("\n")
    stated, needed = dict(report.environment.packages), _needed(report, own, code)
    for requirement in own.requirements if own else ():
        if version := pinned_version(requirement):
            stated[name_of(requirement)] = str(version)
    unvouched = (
        []
        if own
        else [name for name in needed if name not in (allowed or ()) and not _is_vouched(name, report)]
    )
    refused = [name for name in needed if allowed is not None and name not in allowed]
    needed = [name for name in needed if name not in unvouched]
    obstacles, dependencies = list(_visible_obstacles(code)), []
    obstacles += [
        f"The script imports {name}, which may be the reporter's own module. If it is a package, add it by hand."
        for name in unvouched
    ]
    for name in dict.fromkeys([*needed, *([] if own else _also_meant(report))]):
        if allowed is None or name in allowed:
            line, obstacle = _requirement(name, stated.get(name), releases(name), written_at)
            written = (
                next((each for each in own.requirements if name_of(each) == name), None) if own else None
            )
            dependencies += [_as_written(line, written)] if line else []
            obstacles += (
                [obstacle]
                if obstacle and (line or name in needed) and not (written and line and written.specifier)
                else []
            )
    python = as_version(report.environment.python)
    wanted = own.header.table.requires_python if own else ""
    wanted = wanted or (f"=={python.major}.{python.minor}.*" if python else "")
    moment = (own and own.uv.exclude_newer) or (written_at and written_at + timedelta(days=1))
    header = [
        *([f"requires-python = {_quoted(wanted)}"] if wanted else []),
        f"dependencies = [{', '.join(map(_quoted, dependencies))}]",
        *(
            ["", "[tool.uv]", f'exclude-newer = "{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"']
            if moment
            else []
        ),
        *("", "[tool.triage]", f"title = {_quoted(report.title)}"),
        *([f"issues = [{_quoted(address)}]"] if address else []),
        "sandbox = true",
        *_symptom(report.error),
        *([f"timeout = {timeout}"] if timeout else []),
    ]
    block = "\n".join(f"# {line}".rstrip() for line in ["/// script", *header, "///"])
    body = (
        code
        or "raise SystemExit(125)  # The report has no script. Write one that raises when the bug is there."
    )
    return Draft(f"{block}\n\n{body}\n", tuple(obstacles), tuple(refused))


def _own_header(code: str) -> Scenario | None:
    try:
        return scenario_from_text(Path("report.py"), code)
    except BadInput:
        return None


def _needed(report: Report, own: Scenario | None, code: str) -> list[str]:
    if own:
        return [name_of(requirement) for requirement in own.requirements]
    stated = report.environment.packages
    names = (distribution(module) for module in imported_modules(code) if not module.startswith("_"))
    # `import foo` may come from python-foo or pyfoo, and the report's own list says which.
    return [
        next((each for each in (name, f"python-{name}", f"py{name}") if each in stated), name)
        for name in names
    ][:30]


def _is_vouched(name: str, report: Report) -> bool:
    """Anyone may have put a package on the index under the name of someone's own `src` or `utils`."""
    files = [frame.file for chain in report.errors for error in chain for frame in error.frames]
    # Only a path below site-packages has been made relative.
    installed = {
        distribution(file.partition("/")[0]) for file in files if "/" in file and file[0] not in "/~.<"
    }
    is_stated = name in report.environment.packages
    return (
        is_stated
        or is_well_known(name)
        or is_alias_target(name)
        or (name in installed and name not in _OWN_FOLDERS)
    )


def _also_meant(report: Report) -> list[str]:
    stated = report.environment.packages
    if len(stated) <= _CHOSEN_BY_HAND:
        return list(stated)
    errors = report.errors[0] if report.errors else ()
    words = [frame.file.partition("/")[0] for error in errors for frame in error.frames]
    words += [word for error in errors for word in re.findall(r"'(\w+)[.']", error.message)]
    return [name for name in map(distribution, words) if name in stated]


def _requirement(
    name: str, stated: str | None, releases: Sequence[Release], at: datetime | None
) -> tuple[str | None, str | None]:
    """Its line among the dependencies, and what the reader should know about it."""
    if not releases:
        return None, f"The script needs {name}, which is not on the index."
    versions = [release.version for release in releases]
    if (version := as_version(stated)) and Version(version.public) in versions:
        return f"{name}=={version.public}", None
    then = [
        each.version
        for each in releases
        if each.is_stable and not (at and each.uploaded and each.uploaded > at)
    ] or versions
    if version:
        nearest = next((each for each in versions if each > version and not each.is_prerelease), then[-1])
        return (
            f"{name}=={nearest}",
            f"{name} {stated} is not on the index. The nearest release, {nearest}, stands for it.",
        )
    if stated == "latest":
        return f"{name}=={then[-1]}", None
    lacking = f"{name} was installed from source" if stated else f"The report gives no version of {name}"
    return f"{name}=={then[-1]}", f"{lacking}. The newest release of that time, {then[-1]}, stands for it."


def _as_written(line: str, written: Requirement | None) -> str:
    if written is None:
        return line
    requirement = Requirement(line)
    requirement.extras = written.extras
    if written.specifier and not pinned_version(written):
        requirement.specifier = written.specifier
    return str(requirement)


def _visible_obstacles(code: str) -> list[str]:
    return [
        *(["The report has no script."] if not code else []),
        *(
            ["It downloads a model or a data set. Build a tiny one in the script instead."]
            if _DOWNLOADS.search(code)
            else []
        ),
        *(['It uses a GPU. Move it to the CPU, or set gpu = "required".'] if _USES_GPU.search(code) else []),
    ]


def _symptom(error: Raised | None) -> list[str]:
    if not error or not error.message:
        return []
    # At most two wildcards, so that no report can make the pattern slow.
    pieces = re.split(
        "<(?:path|address|number)>", gist(error.exception, error.message.partition("\n")[0])[:200]
    )[:3]
    pattern = ".*".join(
        re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", piece.strip()).replace(
            " ", r"\s+" if "  " in error.message else " "
        )
        for piece in pieces
    )
    pattern = pattern.removeprefix(".*").removesuffix(".*")
    return (
        [f"symptom = {{ exception = {_quoted(error.exception)}, message = {_quoted(pattern)} }}"]
        if pattern
        else []
    )


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, once the characters that end a line for Python are gone."""
    return json.dumps("".join(each if each.isprintable() else " " for each in text), ensure_ascii=False)
