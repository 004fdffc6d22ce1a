"""Finding the command inside a wrapper, such as `pytest` in `uv run pytest`.

The wrapper itself never runs, since it would use the user's packages and not the probe's.
"""

import getopt
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from triage.intake.environments.wanted import FOR_TESTS
from triage.model.errors import BadInput
from triage.model.header import has_header
from triage.model.text import read_text
from triage.subjects import tasks
from triage.subjects.tasks import Task, find_settings, project_table

_WITH_ENVIRONMENTS_OF_THEIR_OWN = ("tox", "nox", "uvx", "pipx", "pre-commit")
# pytest reads these as part of its command line.
_INHERITED = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD")
_CHOOSE_THE_PACKAGES = ("PATH", "VIRTUAL_ENV", "PYTHONHOME")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MOST_WRAPPERS = 20

Options = Mapping[str, list[str]]
"""Each option's values, under its long name."""


@dataclass(frozen=True)
class Unwrapped:
    """A command, and what its wrappers say about how it runs."""

    words: Sequence[str]
    start: Path
    """The folder in which it runs."""
    variables: Mapping[str, str] = field(default_factory=dict)
    env: Path | None = None
    python: str | None = None
    requirements: tuple[Requirement, ...] = ()
    """What is installed over the environment."""


class _Wrapper(NamedTuple):
    inside: Callable[[Unwrapped, Options], Unwrapped]
    options: str
    """Those that are understood, as in `quiet/q with=`. Any other might change what runs."""
    has_run: bool = True
    """Whether the word `run` comes before the command."""


def unwrap(words: Sequence[str], start: Path, env: Path | None) -> Unwrapped:
    """`env` is the environment that the user named, which wins over a wrapper's."""
    inherited = {name: os.environ[name] for name in _INHERITED if os.environ.get(name)}
    command = Unwrapped(words, start, inherited, env)
    for _ in range(_MOST_WRAPPERS):
        if not (inner := _one_layer(command)):
            return _with_relative_paths(command)
        if not inner.words:
            raise _refusal(f"`{shlex.join(words)}` names no command to run")
        if not inner.start.is_dir():
            raise BadInput(f"`{shlex.join(words)}` runs in {inner.start}, which is not a folder.")
        command = inner
    raise _refusal(f"`{shlex.join(words)}` calls itself without end")


def _refusal(why: str, instead: str = "-- COMMAND") -> BadInput:
    return BadInput(f"{why}. Give the command that fails: triage bisect {instead}")


def _one_layer(command: Unwrapped) -> Unwrapped | None:
    words = list(command.words)
    if _ASSIGNMENT.match(words[0]):
        return _env(command, {})
    tool, rest = Path(words[0]).name, words[1:]
    if re.fullmatch(r"python[\d.]*", tool) and rest[:1] == ["-m"] and rest[1:]:
        tool, rest = {"poethepoet": "poe", "pre_commit": "pre-commit"}.get(rest[1], rest[1]), rest[2:]
    if tool == "poetry" and rest[:1] == ["poe"]:
        tool, rest = "poe", rest[1:]
    wrapper = _WRAPPERS.get(tool)
    if wrapper and (not wrapper.has_run or "run" in rest):
        options, inner = _parsed(tool, wrapper, rest)
        return wrapper.inside(replace(command, words=inner), options) if inner else replace(command, words=())
    # By its path or as a module, the tool itself may be what is being asked about.
    is_plain = words[0] == tool or (tool in ("tox", "nox") and "/" not in words[0])
    if is_plain and (wrapper or tool in _WITH_ENVIRONMENTS_OF_THEIR_OWN):
        raise _own_environment(tool)
    return None


def _own_environment(tool: str) -> BadInput:
    return BadInput(
        f"{tool} would make an environment of its own. Give the command that it runs, and that environment, "
        "as in: triage bisect --env .tox/py311 -- pytest"
    )


def _parsed(tool: str, wrapper: _Wrapper, words: list[str]) -> tuple[Options, list[str]]:
    """The tool's own options, before `run` and after it, and the words that follow them."""
    long, short, names = [], "", {}
    for name, _, letter in (each.partition("/") for each in wrapper.options.split()):
        long.append(name)
        short += letter + ":" * name.endswith("=") if letter else ""
        names[f"-{letter}"] = names[f"--{name.rstrip('=')}"] = name.rstrip("=")
    try:
        pairs, rest = getopt.getopt(words, short, long)
        if wrapper.has_run:
            if rest[:1] != ["run"]:
                raise _own_environment(tool)
            more, rest = getopt.getopt(rest[1:], short, long)
            pairs += more
    except getopt.GetoptError as error:
        option = f"{'-' * min(len(error.opt), 2)}{error.opt}"
        raise _refusal(
            f"triage cannot do what {tool} does with {option}", "--env VIRTUALENV -- COMMAND"
        ) from error
    options: dict[str, list[str]] = {}
    for option, value in pairs:
        options.setdefault(names[option], []).append(value)
    return options, rest


def _last(options: Options, name: str) -> str:
    return options.get(name, [""])[-1]


def _in_folder(command: Unwrapped, folder: str) -> Unwrapped:
    return replace(command, start=(command.start / folder).resolve())


def _running(command: Unwrapped, tool: str, task: Task | None) -> Unwrapped:
    """The project's task if there is one, and else the program of that name."""
    if task:
        variables = {**command.variables, **task.variables}
        _check_variables(variables)
        command = replace(command, words=task.words, variables=variables)
        command = _in_folder(command, str(task.folder or ""))
    name, *arguments = command.words
    if name.endswith(".py") and not _ASSIGNMENT.match(name):
        return _python_script(command, tool)
    if not ((found := shutil.which(name)) and "/" not in name) or Path(found).with_name("activate").exists():
        return command
    # If the project were not installed, the machine's program of this name would run.
    project = project_table(command.start)
    scripts = {**project.under("tool", "poetry", "scripts"), **project.under("project", "scripts")}
    if isinstance(function := scripts.get(name), str):
        return replace(command, words=[*tasks.calling(function, name), *arguments])
    if name == "test":
        raise _refusal(f"No script called test was found in {tool}'s settings")
    return command


def _python_script(command: Unwrapped, tool: str) -> Unwrapped:
    script = command.start / command.words[0]
    if tool in ("uv", "pdm", "hatch") and script.is_file() and has_header(read_text(script)):
        raise BadInput(
            f"{tool} runs {command.words[0]} with the packages in its header. "
            f"So does: triage bisect {shlex.quote(os.path.relpath(script))}"
        )
    return replace(command, words=["python", *command.words])


def _check_variables(variables: Mapping[str, str]) -> None:
    if name := next((each for each in _CHOOSE_THE_PACKAGES if each in variables), None):
        raise _refusal(
            f"Setting {name} would lead out of each probe's packages", "--env VIRTUALENV -- COMMAND"
        )


def _with_relative_paths(command: Unwrapped) -> Unwrapped:
    """A full path into the project, as in `PYTHONPATH=$PWD/src`, would lead out of a probe's copy."""

    def relative(part: str) -> str:
        is_inside = part.startswith("/") and Path(part).is_relative_to(command.start)
        return os.path.relpath(part, command.start) if is_inside else part

    variables = {name: ":".join(map(relative, value.split(":"))) for name, value in command.variables.items()}
    return replace(command, variables=variables)


def _env(command: Unwrapped, options: Options) -> Unwrapped:
    words, variables = list(command.words), {} if "ignore-environment" in options else {**command.variables}
    for name in options.get("unset", ()):
        variables.pop(name, None)
    while words and _ASSIGNMENT.match(words[0]):
        name, _, variables[name] = words.pop(0).partition("=")
    _check_variables(variables)
    return _in_folder(replace(command, words=words, variables=variables), _last(options, "chdir"))


def _uv(command: Unwrapped, options: Options) -> Unwrapped:
    command = _in_folder(command, _last(options, "directory"))
    if "active" in options and os.environ.get("VIRTUAL_ENV"):
        command = replace(command, env=command.env or Path(os.environ["VIRTUAL_ENV"]))
    if python := _last(options, "python"):
        if not (version := re.fullmatch(r"(?:c?python@?)?(3\.\d+(\.\d+)?)", python)):
            raise _refusal(f"uv's --python {python} is no version", "--env VIRTUALENV -- COMMAND")
        command = replace(command, python=version[1])
    _check_groups(command, options)
    command = _adding(command, "uv", (each for text in options.get("with", ()) for each in _listed(text)))
    if "module" in options:
        return replace(command, words=["python", "-m", *command.words])
    return _python_script(command, "uv") if "script" in options else _running(command, "uv", None)


def _listed(text: str) -> list[str]:
    """`a>=1,<2,b[x,y]` is two requirements."""
    return re.split(r",\s*(?=[A-Za-z])(?![^\[]*\])", text)


def _adding(command: Unwrapped, tool: str, texts: Iterable[object]) -> Unwrapped:
    added = list(command.requirements)
    for text in texts:
        try:
            added.append(Requirement(str(text)))
        except InvalidRequirement as error:
            raise _refusal(
                f"{tool} installs {text}, which is no requirement", "--env VIRTUALENV -- COMMAND"
            ) from error
    return replace(command, requirements=tuple(added))


def _check_groups(command: Unwrapped, options: Options) -> None:
    """uv has put them into the project's virtualenv. Where there is none, only those for tests are installed."""
    project = project_table(command.start)
    if command.env or any(
        (folder / ".venv").is_dir() for folder in (project.root, *project.root.parents[:2])
    ):
        return
    wanted = {
        "--group": [*options.get("group", ()), *options.get("only-group", ())],
        "--extra": [*options.get("extra", ())],
    }
    wanted["--group"] += project.under("dependency-groups") if "all-groups" in options else ()
    wanted["--extra"] += project.under("project", "optional-dependencies") if "all-extras" in options else ()
    if not all(FOR_TESTS.fullmatch(name) for names in wanted.values() for name in names):
        sync = [word for option, names in wanted.items() for name in names for word in (option, name)]
        raise BadInput(
            f"The project has no .venv yet. Make it, and then ask again: uv sync {shlex.join(sync)}"
        )


def _poetry(command: Unwrapped, options: Options) -> Unwrapped:
    return _running(_in_folder(command, _last(options, "directory")), "poetry", None)


def _pdm(command: Unwrapped, options: Options) -> Unwrapped:
    return _running(command, "pdm", tasks.pdm_task(find_settings("pdm", command.start), command.words))


def _rye(command: Unwrapped, options: Options) -> Unwrapped:
    return _running(command, "rye", tasks.rye_task(find_settings("rye", command.start), command.words))


def _poe(command: Unwrapped, options: Options) -> Unwrapped:
    settings = find_settings("poe", command.start / _last(options, "directory"), "poe_tasks.toml")
    return _running(command, "poe", tasks.poe_task(settings, command.words))


def _pipenv(command: Unwrapped, options: Options) -> Unwrapped:
    settings = find_settings("pipenv", command.start, "Pipfile")
    if (settings.root / ".env").is_file() and not os.environ.get("PIPENV_DONT_LOAD_ENV"):
        raise _refusal(
            "pipenv would pass on the variables in .env, which may be secrets", "--pass-env NAME -- COMMAND"
        )
    return _running(command, "pipenv", tasks.pipenv_task(settings, command.words))


def _hatch(command: Unwrapped, options: Options) -> Unwrapped:
    first, *arguments = command.words
    if first.startswith("+"):
        raise _refusal(f"triage cannot do what hatch does with {first}", "--python VERSION -- COMMAND")
    named, _, program = first.rpartition(":")
    name = named or _last(options, "env") or os.environ.get("HATCH_ENV") or "default"
    settings = find_settings("hatch", command.start, "hatch.toml")
    environment = tasks.hatch_environment(settings, name)
    if not command.env:
        if features := [each for each in environment.get("features", ()) if not FOR_TESTS.fullmatch(each)]:
            why = f"hatch's environment {name} has the extra {features[0]}"
            raise _refusal(why, f'--env "$(hatch env find {name})" -- hatch run {shlex.join(command.words)}')
        listed = [*environment.get("dependencies", ()), *environment.get("extra-dependencies", ())]
        python = re.fullmatch(r"3\.\d+", str(environment.get("python")))
        command = replace(_adding(command, "hatch", listed), python=python[0] if python else command.python)
    return _running(command, "hatch", tasks.hatch_task(settings, environment, [program, *arguments]))


def _pixi(command: Unwrapped, options: Options) -> Unwrapped:
    settings, name = find_settings("pixi", command.start, "pixi.toml"), _last(options, "environment")
    folder = settings.root / ".pixi" / "envs" / (name or "default")
    if not (command.env or folder.is_dir()):
        raise BadInput(
            f"pixi has not made {os.path.relpath(folder)} yet. Make it, and then ask again: "
            f"pixi install --environment {folder.name}"
        )
    command = replace(command, env=command.env or Path(os.path.relpath(folder)))
    return _running(command, "pixi", tasks.pixi_task(settings, command.words))


def _conda(command: Unwrapped, options: Options) -> Unwrapped:
    if not command.env and (prefix := _last(options, "prefix")):
        command = replace(command, env=command.start / prefix)
    if not command.env and (name := _last(options, "name")):
        command = replace(command, env=_conda_environment(name))
    return _in_folder(command, _last(options, "cwd"))


def _conda_environment(name: str) -> Path:
    """conda, mamba and micromamba all list the environments that they make in one file."""
    listing = Path.home() / ".conda" / "environments.txt"
    folders = map(Path, read_text(listing).splitlines() if listing.is_file() else ())
    found = {folder for folder in folders if folder.parts[-2:] == ("envs", name) and folder.is_dir()}
    if len(found) != 1:
        raise _refusal(
            f"It is not clear where conda's environment {name} lies (`conda env list` shows it)",
            "--env FOLDER -- COMMAND",
        )
    return found.pop()


_UV_OPTIONS = """
    with=/w module/m script/s python=/p directory= active group= only-group= extra= all-groups all-extras
    dev no-dev only-dev no-group= no-extra= no-default-groups package= all-packages no-project
    frozen locked no-sync exact no-editable no-env-file offline no-cache/n cache-dir= refresh reinstall link-mode=
    compile-bytecode quiet/q verbose/v color= no-progress native-tls system-certs
    managed-python no-managed-python no-python-downloads
"""
_CONDA = _Wrapper(_conda, "name=/n prefix=/p cwd= no-capture-output/s live-stream verbose/v")
_WRAPPERS = {
    "env": _Wrapper(_env, "ignore-environment/i unset=/u chdir=/C", has_run=False),
    "uv": _Wrapper(_uv, _UV_OPTIONS),
    "poetry": _Wrapper(_poetry, "directory=/C quiet/q verbose/v ansi no-ansi no-interaction/n no-cache"),
    "pdm": _Wrapper(_pdm, "quiet/q verbose/v site-packages/s non-interactive/n"),
    "hatch": _Wrapper(_hatch, "env=/e quiet/q verbose/v color no-color"),
    "pipenv": _Wrapper(_pipenv, "quiet/q verbose/v"),
    "rye": _Wrapper(_rye, ""),
    "pixi": _Wrapper(_pixi, "environment=/e frozen locked no-install as-is quiet/q verbose/v"),
    "poe": _Wrapper(_poe, "directory=/C quiet/q verbose/v ansi no-ansi", has_run=False),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _CONDA),
}
