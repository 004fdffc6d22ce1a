"""A user's subject as the text of a scenario."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from triage.model.errors import BadInput
from triage.model.finding import Finding
from triage.model.subject import Command, Subject
from triage.model.symptom import FailingTests
from triage.model.uv_table import uv_table_lines

_RUNS_THE_COMMAND = """\
import pathlib
import subprocess
import sys

sys.exit(subprocess.call({}, cwd=pathlib.Path(__file__).parent / {}))
"""


def place_for(name: str, scenarios: Path) -> Path:
    path = Path(name) if "/" in name else scenarios / name
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", path.name):
        raise BadInput(f"--save {name}: a name has letters, digits, - and _, as in --save proxies_removed.")
    if os.path.lexists(path := path.with_name(f"{path.name.removesuffix('.py')}.py")):
        raise BadInput(f"{path} exists already, and was left as it is. Give --save another name.")
    return path


def scenario_text(subject: Subject, finding: Finding | None, path: Path, *, alone: bool) -> str:
    """With `alone`, a script is kept without the files around it."""
    command, lock = subject.program, subject.needs.installed
    if not isinstance(
        command, Command
    ):  # Requirements that do not install have been made a scenario already.
        return command.source
    assert lock
    # What came from the user's shell may be a secret, and is not kept.
    variables = [
        f"{name}={value}" for name, value in subject.variables.items() if os.environ.get(name) != value
    ]
    if variables:
        command, alone = (
            replace(command, arguments=("env", *variables, *command.arguments), script=None),
            False,
        )
    versions = finding.reporter.versions if finding and finding.symptom else lock.packages
    pinned = dict(zip(sorted(lock.packages), lock.requirements(), strict=True))
    wanted = [
        f"{name}=={versions[name]}" if name in versions and "://" not in versions[name] else line
        for name, line in pinned.items()
        if name in versions or "://" in line
    ]
    folder = os.path.relpath(subject.start, path.resolve().parent)
    options: dict[str, object] = {
        "title": finding
        and finding.kind in ("error", "warning")
        and finding.error
        and finding.error.partition("\n")[0][:100]
    }
    if finding:
        options["axes"] = {
            axis.package: f">={axis.releases[0].partition('+')[0]}"
            for axis in finding.axes
            if not axis.symptom
        }
        if isinstance(finding.symptom, FailingTests) and finding.error:
            # Where tests fail in several ways, this says which way is meant.
            exception, _, message = finding.error.partition(": ")
            words = re.split(r"[^\w '\"(),.=-]|\d", message)[0][:60].strip()
            options["symptom"] = {"exception": exception, "message": re.escape(words).replace("\\ ", " ")}
    if subject.watch:
        options["symptom"] = subject.sought.model_dump(exclude_unset=True)
        if "timeout" in subject.options.model_fields_set:
            options["timeout"] = subject.options.timeout
    if not alone:
        options |= {"folder": folder, "command": list(command.arguments), "script": command.script}
        options["projects"] = {
            each.name: os.path.relpath(each.folder, command.folder) for each in command.projects
        }
    lines = [
        f'requires-python = "=={lock.python.minor}.*"',
        "dependencies = [",
        *(f"    {_toml(each)}," for each in wanted),
        "]",
        *uv_table_lines(subject.needs.sources),
        "",
        "[tool.triage]",
        *(f"{key} = {_toml(value)}" for key, value in options.items() if value),
    ]
    code = (
        command.code
        if command.script
        else _RUNS_THE_COMMAND.format(_toml(list(command.arguments)), _toml(folder))
    )
    return "".join(f"# {line}".rstrip() + "\n" for line in ("/// script", *lines, "///")) + code


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return (
            "{ "
            + ", ".join(f"{json.dumps(key)} = {_toml(each)}" for key, each in value.items() if each)
            + " }"
        )
    return json.dumps(value, ensure_ascii=False)
