"""Which packages a failure points at."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from triage.model.names import distribution
from triage.model.observation import Raised
from triage.model.symptom import missing_module

_MOST_POINTED = 3
# Such as torch's module calls and most decorators, which stand in many tracebacks and cause few of them.
_PASSES_A_CALL_ON = re.compile(r"\(\*\w+, \*\*\w+\)")
_IMPORT = re.compile(r"^\s*(?:from\s+(\w+)[\w.]*\s+import\s+(\([^)]*\)|.*)|import\s+(\w+)(.*))", re.MULTILINE)


class Suspects(NamedTuple):
    ranked: list[str]
    pointed: list[str]
    """The first few, if the failure itself gives a reason to suspect them."""
    callers: Sequence[str] = ()
    """Those that only passed the failing call on. They seldom break it, but may have adapted."""


def rank_suspects(
    errors: Sequence[Raised],
    used: Mapping[str, Collection[str]],
    source_of: Callable[[str], str],
    program: str = "",
) -> Suspects:
    """`used` gives each package's top folders, and `program` is the name that the user typed to run it."""
    owners: dict[str, list[str]] = {}
    for package, folders in used.items():
        for module in {package.replace("-", "_"), *(folder.partition(".")[0] for folder in folders)}:
            owners.setdefault(module.lower(), []).append(package)
    scores: dict[str, float] = dict.fromkeys(used, 0)

    def point(modules: Collection[str], score: float) -> None:
        for package in (package for module in modules for package in owners.get(module.lower(), ())):
            scores[package] = max(scores[package], score)

    for number, error in enumerate(errors):
        weight = 1 / (1 + number / 100)
        point(re.findall(r"['\"](\w+)['\".]", error.message[:500]), 100 * weight)
        if missing := missing_module(error):
            point([distribution(missing).replace("-", "_")], 100 * weight)
        # What stands before the user's first frame is the test runner, which is in every traceback.
        own = [n for n, frame in enumerate(error.frames) if frame.is_own]
        for depth, frame in enumerate(reversed(error.frames[own[0] if own else 0 :])):
            if not frame.is_own:
                score = 9 if _PASSES_A_CALL_ON.search(frame.source) else max(90 - depth, 50)
                point([re.split(r"[/.]", frame.file)[0]], score * weight)
                continue
            words = set(re.findall(r"\w+", f"{frame.source} {error.message[:500]}"))
            for source, names, module, alias in _IMPORT.findall(source_of(frame.file)):
                is_used = not words.isdisjoint(re.findall(r"\w+", f"{names} {module} {alias}"))
                point([source or module], max((40 if is_used else 10) - depth, 1) * weight)
        point(
            [name.partition(".")[0] for name in error.ancestry[:1] if not name.startswith("_pytest")],
            45 * weight,
        )
    if errors and (test := errors[0].test):
        # A test is often named after what it tests, and may fail in code that is shared with others.
        point(
            [
                module
                for module in owners
                if len(module) > 3 and module in test.lower() and "test" not in module
            ],
            70,
        )
        point(
            [
                source or module
                for source, _, module, _ in _IMPORT.findall(source_of(test.partition("::")[0]))
            ],
            8,
        )
    point([program.replace("-", "_")], 5)
    ranked = sorted(scores, key=lambda package: -scores[package])
    # Being imported by the failing file counts only where nothing says more.
    strong = [package for package in ranked if scores[package] > 10]
    weak = [package for package in ranked if scores[package] > 0]
    pointed = strong[:_MOST_POINTED] or (weak if len(weak) <= _MOST_POINTED else [])
    modules = {re.split(r"[/.]", frame.file)[0].lower() for error in errors[:1] for frame in error.frames}
    in_frames = {package for module in modules for package in owners.get(module, ())}
    callers = [each for each in weak if each in in_frames and each not in (*strong, *pointed)]
    return Suspects(ranked, pointed, callers[:_MOST_POINTED])
