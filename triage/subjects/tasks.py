"""The commands that a project defines by name, such as `test` in `pdm run test`.

Only a task that is one plain command is expanded. Any other is refused, since a guess could run something else.
"""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from triage.model.errors import BadInput
from triage.model.text import read_text
from triage.model.toml_table import TomlText

_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$`]|\\.)*\"""")
_FOR_A_SHELL = re.compile(r"[|&;<>()*?$`\n]|(^|\s)[~#]")
_PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_DESCRIPTIONS = ("help", "description")


@dataclass(frozen=True)
class Task:
    words: Sequence[str]
    folder: Path | None = None
    """None where it runs in the user's current folder."""
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    """A tool's table in the project's files."""

    tool: str
    file: Path
    table: Mapping[str, Any]

    @property
    def root(self) -> Path:
        return self.file.parent

    def under(self, *keys: str) -> Mapping[str, Any]:
        table = self.table
        for key in keys:
            if not isinstance(table := table.get(key, {}), dict):
                raise BadInput(f"{self.file}: {key} must be a table.")
        return table

    def refusal(self, name: str, why: str, instead: str = "COMMAND") -> BadInput:
        return BadInput(
            f"{self.tool}'s `{name}` in {self.file.name} {why}, so triage cannot run it as {self.tool} would. "
            f"Give the command that fails: triage bisect -- {instead}"
        )

    def split(self, name: str, line: object, *, by_shell: bool = False) -> list[str]:
        """The words of a command, which is given as a line or as its words."""
        if isinstance(line, list) and line and all(isinstance(word, str) for word in line):
            line = shlex.join(line)
        if not isinstance(line, str) or not line.strip():
            raise self.refusal(name, "is not a command")
        needs_shell = _FOR_A_SHELL.search(_QUOTED.sub("", line.strip())) if by_shell else "$" in line
        if needs_shell:
            raise self.refusal(name, "needs a shell", shlex.join(["sh", "-c", line.strip()]))
        try:
            return shlex.split(line)
        except ValueError as error:
            raise self.refusal(name, f"is not a command ({error})") from error

    def only_step(self, name: str, steps: object) -> object:
        if not isinstance(steps, list):
            return steps
        if len(steps) != 1:
            raise self.refusal(name, f"has {len(steps)} steps ({'; '.join(map(str, steps))})")
        return steps[0]

    def check_keys(self, name: str, entry: Mapping[str, Any], *known: str) -> None:
        for key in entry:
            if re.fullmatch(r"env[-_]?file", key):
                raise self.refusal(name, "reads variables from a file", "COMMAND, with --pass-env for each")
            if key not in (*known, *_DESCRIPTIONS):
                raise self.refusal(name, f"has `{key}`")

    def variables(self, name: str, *tables: object) -> dict[str, str]:
        found = {}
        for table in tables:
            if not isinstance(table, dict):
                raise self.refusal(name, "has variables that are not a table")
            for key, value in table.items():
                if not isinstance(value, str | int) or re.search(r"\$|\{\w+(:.*)?\}", str(value)):
                    raise self.refusal(name, f"computes the variable {key}", f"env {key}=VALUE COMMAND")
                found[key] = str(value)
        return found


def find_settings(tool: str, start: Path, own_file: str = "") -> Settings:
    """From the nearest folder that has the tool's own file or a pyproject.toml. The own file's keys win."""
    for folder in (start, *start.parents):
        shared, own = folder / "pyproject.toml", folder / own_file
        if shared.is_file() or own.is_file():
            table = Settings(tool, shared, _parsed(shared)).under("tool", tool)
            return Settings(tool, own if own.is_file() else shared, {**table, **_parsed(own)})
    return Settings(tool, start / (own_file or "pyproject.toml"), {})


def project_table(start: Path) -> Settings:
    """All of the nearest pyproject.toml."""
    file = find_settings("project", start).file
    return Settings("the project", file, _parsed(file))


def _parsed(file: Path) -> dict[str, Any]:
    return TomlText(file, read_text(file)).parse() if file.is_file() else {}


def _as_table(entry: object) -> dict[str, Any]:
    return entry if isinstance(entry, dict) else {"cmd": entry}


def calling(function: str, name: str) -> list[str]:
    """The command that calls `module:function`, as an installed script would."""
    module, _, call = map(str.strip, function.partition(":"))
    call = call if call.endswith(")") else f"{call.partition('[')[0]}()"
    if call == "()":
        return ["python", "-m", module]
    return ["python", "-c", f"import sys, {module} as it; sys.argv[0] = {name!r}; sys.exit(it.{call})"]


def _filled(settings: Settings, name: str, line: str, values: Mapping[str, str], *, strict: bool) -> str:
    """With `{args}` and its like replaced. `strict` says that the tool has more of them."""

    def value(found: re.Match[str]) -> str:
        if found[1] in values and (found[1] == "args" or not found[2]):
            return values[found[1]] or found[2] or ""
        if strict or found[1] == "run_cwd":
            raise settings.refusal(name, f"uses {found[0]}")
        return found[0]

    return _PLACEHOLDER.sub(value, line)


def pdm_task(settings: Settings, words: Sequence[str]) -> Task | None:
    (name, *arguments), scripts = words, settings.under("scripts")
    shared = settings.under("scripts", "_")
    entry = _as_table(scripts[name]) if name in scripts else {}
    options = {**shared, **entry}
    known = "cmd", "shell", "call", "composite", "env", "working_dir", "site_packages", "keep_going"
    settings.check_keys(name, options, *known)
    variables = settings.variables(name, shared.get("env", {}), entry.get("env", {}))
    folder = settings.root / str(options.get("working_dir", ""))
    if not entry:
        return Task(words, folder if "working_dir" in options else None, variables) if shared else None
    if hook := next((each for each in (f"pre_{name}", f"post_{name}") if each in scripts), None):
        raise settings.refusal(name, f"also runs `{hook}`")
    if "call" in entry:
        return Task([*calling(str(entry["call"]), name), *arguments], folder, variables)

    line = entry.get("cmd") or entry.get("shell") or settings.only_step(name, entry.get("composite"))
    if isinstance(line, list):
        line = " ".join(each if _PLACEHOLDER.search(each) else shlex.quote(each) for each in map(str, line))
    if isinstance(line, str):
        appended = [] if re.search(r"\{args[:}]", line) else arguments
        line = _filled(settings, name, line, {"args": shlex.join(arguments), "pdm": "pdm"}, strict=False)
        line = f"{line.strip()} {shlex.join(appended)}"
    command = settings.split(name, line, by_shell="shell" in entry)
    return Task(["pdm", "run", *command] if "composite" in entry else command, folder, variables)


def hatch_environment(settings: Settings, name: str, inside: Sequence[str] = ()) -> dict[str, Any]:
    """Its settings over those of its template, which is `default` unless it says otherwise."""
    if name != "default" and name not in settings.under("envs"):
        raise settings.refusal(name, "is no environment")
    own = settings.under("envs", name)
    template = name if own.get("detached") else str(own.get("template", "default"))
    if template in (name, *inside):
        return dict(own)
    inherited = hatch_environment(settings, template, [*inside, name])
    inherited.pop("matrix", None)
    return {
        **inherited,
        **own,
        "scripts": {**inherited.get("scripts", {}), **settings.under("envs", name, "scripts")},
    }


def hatch_task(settings: Settings, environment: Mapping[str, Any], words: Sequence[str]) -> Task:
    name = words[0]
    for key in ("matrix", "overrides"):
        if environment.get(key):
            raise settings.refusal(name, f"runs in an environment with `{key}`")
    own = Settings(settings.tool, settings.file, environment)
    scripts = {**own.under("extra-scripts"), **own.under("scripts")}
    # A script may begin with another's name.
    while words[0] in scripts:
        line = str(settings.only_step(name, scripts.pop(words[0])))
        line = _filled(settings, name, line, {"args": shlex.join(words[1:]), "root": "."}, strict=True)
        words = settings.split(name, line.removeprefix("- "), by_shell=True)
    return Task(words, settings.root, settings.variables(name, own.under("env-vars")))


def pipenv_task(settings: Settings, words: Sequence[str]) -> Task | None:
    name, *arguments = words
    if (entry := settings.under("scripts").get(name)) is None:
        return None
    if isinstance(entry, dict):
        settings.check_keys(name, entry, "call")
        return Task([*calling(str(entry.get("call")), name), *arguments])
    return Task([*settings.split(name, settings.only_step(name, entry)), *arguments])


def rye_task(settings: Settings, words: Sequence[str]) -> Task | None:
    (name, *arguments), scripts = words, settings.under("scripts")
    if name not in scripts:
        return None
    settings.check_keys(name, entry := _as_table(scripts[name]), "cmd", "call", "env")
    command = calling(str(entry["call"]), name) if "call" in entry else settings.split(name, entry.get("cmd"))
    return Task([*command, *arguments], None, settings.variables(name, entry.get("env", {})))


def pixi_task(settings: Settings, words: Sequence[str]) -> Task | None:
    name, *arguments = words
    places = [(), *((kind, each) for kind in ("feature", "target") for each in settings.under(kind))]
    found = [tasks[name] for place in places if name in (tasks := settings.under(*place, "tasks"))]
    if not found:
        return None
    if found[1:]:
        raise settings.refusal(name, "is defined for several features or platforms")
    settings.check_keys(name, entry := _as_table(found[0]), "cmd", "cwd", "env", "inputs", "outputs")
    return _shell_task(settings, name, entry, arguments, settings.under("activation", "env"))


def poe_task(settings: Settings, words: Sequence[str]) -> Task:
    (name, *arguments), tasks = words, settings.under("tasks")
    if name not in tasks:
        raise settings.refusal(name, "was not found")
    shared = {key: value for key, value in settings.table.items() if key in ("envfile", "default_task_type")}
    settings.check_keys(name, shared)
    if isinstance(tasks[name], list):
        raise settings.refusal(name, f"is a sequence ({'; '.join(map(str, tasks[name]))})")
    settings.check_keys(name, entry := _as_table(tasks[name]), "cmd", "cwd", "env")
    return _shell_task(settings, name, entry, arguments, settings.under("env"))


def _shell_task(
    settings: Settings, name: str, entry: Mapping[str, Any], arguments: Sequence[str], shared: object
) -> Task:
    return Task(
        [*settings.split(name, entry.get("cmd"), by_shell=True), *arguments],
        settings.root / str(entry.get("cwd", "")),
        settings.variables(name, shared, entry.get("env", {})),
    )
