"""The scripts that a report gives or implies, the likeliest first."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from triage.drafting.asking import asking_code
from triage.drafting.candidate import Candidate
from triage.drafting.reported import all_frames, dotted, module_of, own_frames, root_error
from triage.drafting.trees import names_in, tree_of
from triage.intake.code import as_python, imported_modules
from triage.model.names import distribution
from triage.model.report import Report
from triage.model.symbol import Symbol
from triage.names.errors import missing_in

_RUNS_A_COMMAND = """\
import os
import runpy
import sys

{paths}sys.argv = {arguments!r}
try:
    {call}
except SystemExit as end:
    if end.code:
        raise
"""
_NOT_THE_SUBJECT = {"pip", "pip3", "uv", "conda", "poetry", "pytest", "jupyter", "ipython", "venv"}
_LAUNCHERS = {
    "IPython",
    "ipykernel",
    "_pytest",
    "pluggy",
    "pkg_resources",
    "_distutils_hack",
    "debugpy",
    "pydevd",
}


class Script(NamedTuple):
    candidate: Candidate
    programs: tuple[str, ...] = ()
    """Modules that it needs without an import statement."""
    is_a_bare_name: bool = False


def scripts_of(report: Report, packages: Collection[str], missing: Symbol | None = None) -> list[Script]:
    """`packages` are those that the report vouches for, whose command lines may be run."""
    found = (
        *_failed_import(report),
        *_written(report),
        *_command_lines(report, packages),
        *_own_frames(report),
        *_missing_name(report, missing),
    )
    by_code = {script.candidate.code: script for script in reversed(found)}
    return [by_code[code] for code in dict.fromkeys(script.candidate.code for script in found)]


def _written(report: Report) -> Iterator[Script]:
    joined = "Several pieces of code were joined into one script."
    if report.code:
        yield Script(Candidate(report.code, () if report.code in report.fragments else (joined,)))
    if len(report.fragments) > 1:
        yield Script(Candidate("\n".join(report.fragments), (joined,)))
        yield from (Script(Candidate(code)) for code in report.fragments[:3] if imported_modules(code))


def _failed_import(report: Report) -> Iterator[Script]:
    """Where a package's top level was running, importing it is enough."""
    frames = [frame for frame in all_frames(report) if module_of(frame, report) not in _LAUNCHERS]
    for before, frame in zip([None, *frames], frames, strict=False):
        is_top_level = frame.function == "<module>" or (not frame.function and _is_import(frame.source))
        if not (module_of(frame, report) and is_top_level) or frame.file.endswith("__main__.py"):
            continue
        said = "The script is the import that failed in the traceback."
        statement = _whole_import(before.source) if before and not module_of(before, report) else ""
        if module_of(frame, report) in imported_modules(statement):
            yield Script(Candidate(statement, (said,)))
        if re.fullmatch(r"\w+(\.\w+)*", dotted(frame)):
            yield Script(Candidate(f"import {dotted(frame)}\n", (said,)))
        return


def _is_import(source: str) -> bool:
    return bool(re.match(r"import \w|from \S+ import ", source))


def _whole_import(source: str) -> str:
    """Of an import over several lines, a traceback shows only the first."""
    opened = re.fullmatch(r"from (\w[\w.]*) import \(?", source)
    return as_python([f"import {opened[1]}" if opened else source]) if _is_import(source) else ""


def _command_lines(report: Report, packages: Collection[str]) -> Iterator[Script]:
    frames = all_frames(report)
    modules = tuple(module for frame in frames if (module := module_of(frame, report)))
    launched = {
        found[1] for frame in frames if (found := re.search(r"/(?:bin|Scripts)/([\w-]+)", frame.file))
    }
    # Where the report does not say how its program was called, the error may come before any work.
    unsaid = sorted(launched - {words[0] for words in report.commands})
    for words in (*report.commands, *((name, "--help") for name in unsaid)):
        name, rest = words[0], words[1:]
        if re.fullmatch(r"python[\d.]*", name) and rest[1:] and rest[0] == "-c":
            yield from (
                [Script(Candidate(code))]
                if (code := as_python([rest[1]])) and "__version__" not in code
                else []
            )
            continue
        if is_module := bool(re.fullmatch(r"python[\d.]*", name) and rest[1:] and rest[0] == "-m"):
            name, rest = rest[1], rest[2:]
        top = name.partition(".")[0]
        if top in _NOT_THE_SUBJECT or not (
            name in launched or top in modules or distribution(top) in packages
        ):
            continue
        if any(re.match(r"[=<>:]|v?\d+\.\d", word) for word in rest[:1]):  # A row of a listing.
            continue
        call = (
            f'runpy.run_module({name!r}, run_name="__main__", alter_sys=True)'
            if is_module
            else 'runpy.run_path(os.path.join(os.path.dirname(sys.executable), sys.argv[0]), run_name="__main__")'
        )
        paths = _made_paths(rest)
        code = _RUNS_A_COMMAND.format(paths="".join(paths.values()), arguments=[name, *rest], call=call)
        whose = "the report's command" if words in report.commands else "the traceback's program"
        said = [f"The script runs {whose}, `{' '.join(words)}`."]
        said += [f"What it is given is empty: {', '.join(paths)}."] if paths else []
        yield Script(Candidate(code, tuple(said)), modules[:1] if name in launched else (top,))


def _made_paths(arguments: Sequence[str]) -> dict[str, str]:
    """Code that makes each folder and Python file, without which no release gets past the arguments."""
    made = {}
    for word in arguments:
        if re.fullmatch(r"(\./)?((\w[\w-]*/)+|src|tests)", word):
            made[word] = f"os.makedirs({word!r}, exist_ok=True)\n"
        elif found := re.fullmatch(r"(?:\./)?((?:\w[\w-]*/)*)\w[\w-]*\.py", word):
            folder = f"os.makedirs({found[1]!r}, exist_ok=True)\n" if found[1] else ""
            made[word] = f'{folder}open({word!r}, "a").close()\n'
    return made


def _own_frames(report: Report) -> Iterator[Script]:
    said = "The script is made of the reporter's own lines in the traceback."
    imports = "".join(
        f"{line}\n"
        for code in report.fragments
        for line in code.split("\n")
        if _whole_import(line) == f"{line}\n"
    )
    if report.cell:
        yield Script(Candidate(imports + report.cell, (said,)))
    for frame in own_frames(report)[-1:]:
        statement = re.sub(r"^(return|yield|await) +", "", frame.source)
        if code := as_python([statement, "    pass"] if statement.endswith(":") else [statement]):
            used = names_in(tree_of(code))
            defined = "".join(
                each
                for each in report.fragments
                if each.count("\n") == 1 and each.partition(" = ")[0] in used
            )
            yield Script(Candidate(imports + defined + code, (said,)))


def _missing_name(report: Report, symbol: Symbol | None) -> Iterator[Script]:
    """The last resort: it finds the release that lost the name, but not a caller's that stopped asking for it."""
    said = "The script only asks for the missing name, so it cannot show a fix in the code that wanted it."
    found = missing_in(error) if (error := root_error(report)) else None
    is_known = bool(symbol)
    # A class whose home is not known yet may get its import like any undefined name.
    symbol = symbol or next(iter(found.symbols if found else ()), None)
    if symbol and (symbol.path or "." in symbol.module or is_known):
        yield Script(
            Candidate(
                asking_code(symbol, as_attribute=bool(error and error.exception == "AttributeError")), (said,)
            ),
            is_a_bare_name=True,
        )
