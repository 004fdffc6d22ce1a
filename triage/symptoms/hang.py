"""A run that does not end as the symptom. It is known by where it is stuck."""

import re
from collections.abc import Sequence
from itertools import takewhile

from triage.model.observation import SCRIPT, Frame, Observation, Outcome, Raised, Stack
from triage.model.symptom import Hang
from triage.symptoms.protocol import CannotLearn, Judgement, Reported

_WAITS_FOR_ANOTHER = re.compile(r"/(subprocess|threading|queue)\.py$|/(multiprocessing|concurrent)/")
_MOST_SHOWN = 12


def learn(reported: Reported) -> list[Hang]:
    if reported.run.exit_status is not None:
        hint = ". If that is too long, ask with --symptom slow" * (reported.run.seconds > 1)
        raise CannotLearn(f"it ends by itself, after {reported.run.seconds:.1f} s{hint}")
    return [_place(reported.run)]


def judge(symptom: Hang, observation: Observation) -> Judgement:
    if observation.exit_status is not None:
        return Judgement(Outcome.OTHER if observation.failed else Outcome.PASS)
    place, stack = _place(observation), _steady(_stuck_thread(observation))
    pairs = ((symptom.functions, place.functions), (symptom.own_lines, place.own_lines))
    if all(set(ours) & set(theirs) or not (ours or theirs) for ours, theirs in pairs):
        where = f", stuck in {place.functions[0]}" if place.functions else ""
        message = f"did not end in {observation.time_limit:g} s{where}"
        return Judgement(Outcome.BUG, Raised("", message, frames=stack))
    where = f", in {place.functions[0]}" if place.functions else ""
    return Judgement(Outcome.OTHER, Raised("", f"hangs somewhere else{where}", frames=stack))


def stack_text(frames: Sequence[Frame]) -> str:
    """As in a traceback, the innermost last."""
    shown = [each for each in frames if not each.file.startswith("<frozen")][-_MOST_SHOWN:]
    return "\n".join(f"{_file(each)}:{each.line} in {each.function}" for each in shown)


def _file(frame: Frame) -> str:
    return re.sub(r"^/.*/lib/python[\d.]+/|^\./", "", frame.file)


def _is_pythons(frame: Frame) -> bool:
    return frame.file.startswith(("/", "<")) and not frame.is_own


def _stuck_thread(run: Observation) -> Sequence[Stack]:
    """The main thread, unless that only waits for another thread or process."""
    threads = run.readings.stacks
    working = (
        looks
        for looks in threads
        if not _WAITS_FOR_ANOTHER.search("\n".join(_waits_in(looks[-1])[:1]))
        and not all(map(_is_pythons, looks[-1]))
    )
    return next(working, threads[0] if threads else ())


def _waits_in(stack: Stack) -> list[str]:
    """The standard library's files above the last frame that is not its own, the outermost first."""
    return [frame.file for frame in takewhile(_is_pythons, reversed(stack))][::-1]


def _steady(looks: Sequence[Stack]) -> Stack:
    """The frames that were there at every look."""
    levels = takewhile(
        lambda level: len({(each.file, each.function) for each in level}) == 1, zip(*looks, strict=False)
    )
    return tuple(level[-1] for level in levels)


def _place(run: Observation) -> Hang:
    looks = _stuck_thread(run)
    stacks = [[each for each in stack if not _is_pythons(each)] for stack in (_steady(looks), *looks)]
    functions = [_named(stack[-1]) for stack in stacks if stack]
    own = [[each for each in stack if each.is_own] for stack in stacks[1:]]
    lines = sorted({f"{frames[-1].file}:{frames[-1].line}" for frames in own if frames})
    return Hang(tuple(dict.fromkeys(functions)), tuple(lines))


def _named(frame: Frame) -> str:
    """A package's files are moved about between releases, so a function is known without its file."""
    if frame.function == "<module>":
        return "the script" if frame.file == SCRIPT else _file(frame)
    owner = _file(frame) if frame.is_own else frame.file.partition("/")[0].removesuffix(".py")
    return f"{frame.function}() of {'the script' if frame.file == SCRIPT else owner}"
