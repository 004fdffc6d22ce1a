"""What a subject prints as the symptom, without what differs between two runs of one release."""

import difflib
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.finding import SourceChange
from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import VARIES, Output
from triage.symptoms.endings import ending_of, falls_short
from triage.symptoms.protocol import CannotLearn, Judgement, Reported
from triage.symptoms.volatile import without_volatile

# A path, an identifier with hyphens, a signed number and a time of day are each one word.
_WORD = re.compile(rf"(?:[\w./+{VARIES}-]|(?<=\d):(?=\d))+|\S")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_LARGEST = 10**6
_MOST_DIFF_LINES = 30
_MOST_COMPARED = 500
_NAME_IT = "Name the part that matters with --message REGEX."


def learn(reported: Reported) -> list[Output]:
    run, sought = reported.run, reported.sought
    symptom = Output((), tolerance=sought.tolerance, pattern=sought.message, ending=ending_of(run))
    if sought.message:
        if not _matching_line(symptom, run):
            raise CannotLearn(f"nothing that it prints matches /{sought.message}/")
        return [symptom]
    if len((run.readings.printed or "").encode()) > _LARGEST:
        raise BadInput(
            f"It prints more than {_LARGEST // 10**6} MB, which is too much to compare. {_NAME_IT}"
        )
    if not (run.readings.printed or "").strip() and run.log.strip():
        symptom = replace(symptom, stream="stderr")
    texts = [_lines(symptom, each) for each in reported.runs if not falls_short(each, symptom.ending)]
    if any(text != texts[0] for text in texts) and all(sorted(text) == sorted(texts[0]) for text in texts):
        symptom, texts = replace(symptom, is_ordered=False), [sorted(texts[0])]
    if len(set(map(len, texts))) > 1:
        raise BadInput(f"It prints another number of lines from run to run. {_NAME_IT}")
    lines = tuple(_common(alike, sought.tolerance) for alike in zip(*texts, strict=True))
    if VARIES in "".join(lines) and not re.search(r"\w", "".join(lines)):
        raise BadInput(f"All that it prints differs from run to run. Give it a fixed seed. {_NAME_IT}")
    return [replace(symptom, lines=lines)]


def judge(symptom: Output, observation: Observation) -> Judgement:
    if symptom.pattern and (line := _matching_line(symptom, observation)):
        return Judgement(Outcome.BUG, Raised("", line))
    if short := falls_short(observation, symptom.ending):
        return short
    if symptom.pattern:
        return Judgement(Outcome.PASS)
    lines = _comparable(symptom, observation)
    group = digest([_rounded(line, symptom.tolerance) for line in lines])[:8]
    if tuple(lines) == symptom.lines:
        return Judgement(Outcome.BUG, Raised("", str(symptom)), output=group)
    return Judgement(Outcome.PASS, output=group)


def difference(symptom: Output, before: Observation, after: Observation) -> SourceChange:
    old, new = _comparable(symptom, before), _comparable(symptom, after)
    # difflib's time grows with the square, so it gets only the lines from the first difference on.
    same = next(
        (n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    window = slice(max(same - 2, 0), same + _MOST_COMPARED)
    diff = islice(difflib.unified_diff(old[window], new[window], lineterm="", n=2), 3, None)
    lines = ["…" if line.startswith("@@") else line[:300].replace(VARIES, "…") for line in diff]
    shown = (*lines[:_MOST_DIFF_LINES], *["…"] * bool(lines[_MOST_DIFF_LINES:]))
    return SourceChange("", "", shown, "What it prints")


def _matching_line(symptom: Output, run: Observation) -> str | None:
    for text in (run.readings.printed or "", run.log):
        if found := re.search(symptom.pattern or "", text, re.MULTILINE):
            return text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0][:500] or found[0]
    return None


def _lines(symptom: Output, run: Observation) -> list[str]:
    text = run.log if symptom.stream == "stderr" else run.readings.printed or ""
    # A progress bar leaves only what it wrote last.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in without_volatile(text, run).split("\n")]
    lines = lines[: -1 if lines[-1] == "" else None]
    return lines if symptom.is_ordered else sorted(lines)


def _common(alike: Sequence[str], tolerance: float) -> str:
    """One line as several runs printed it, with a mark for each word on which they differ."""
    if all(_fits(alike[0], line, tolerance) for line in alike):
        return alike[0]
    words = [_WORD.findall(line) for line in alike]
    if len(set(map(len, words))) > 1:
        return VARIES
    kept = (
        first if all(_is_same(first, each, tolerance) for each in rest) else VARIES
        for first, *rest in zip(*words, strict=True)
    )
    return _WORD.sub(lambda _: next(kept), alike[0])


def _comparable(symptom: Output, run: Observation) -> list[str]:
    """Its lines, each replaced by the reporter's where it differs from that only as two runs do."""
    lines, open_lines = _lines(symptom, run), defaultdict(list)
    for line in dict.fromkeys(symptom.lines):
        if VARIES in line and line != VARIES:
            open_lines[len(_WORD.findall(line))].append(line)

    def candidates(number: int) -> list[str]:
        moved = open_lines[len(_WORD.findall(lines[number]))][:20] if open_lines else []
        return [*symptom.lines[number : number + 1], *moved]

    return [
        next((each for each in candidates(n) if _fits(each, line, symptom.tolerance)), None)
        or _partly_open("".join(symptom.lines[n : n + 1]), line)
        for n, line in enumerate(lines)
    ]


def _partly_open(known: str, line: str) -> str:
    """A line that has really changed, still without the words that stand where the reporter's vary."""
    ours, theirs = _WORD.findall(known), _WORD.findall(line)
    if VARIES not in ours or len(ours) + len(theirs) > _MOST_COMPARED:
        return line
    for _, start, end, their_start, their_end in difflib.SequenceMatcher(None, ours, theirs).get_opcodes():
        if end - start == their_end - their_start:
            pairs = zip(ours[start:end], theirs[their_start:their_end], strict=True)
            theirs[their_start:their_end] = [VARIES if word == VARIES else own for word, own in pairs]
    words = iter(theirs)
    return _WORD.sub(lambda _: next(words), line)


def _fits(known: str, line: str, tolerance: float) -> bool:
    if known in (line, VARIES) or not (tolerance or VARIES in known):
        return known in (line, VARIES)
    ours, theirs = _WORD.findall(known), _WORD.findall(line)
    return len(ours) == len(theirs) and all(
        _is_same(*pair, tolerance) for pair in zip(ours, theirs, strict=True)
    )


def _is_same(known: str, word: str, tolerance: float) -> bool:
    if tolerance and _NUMBER.fullmatch(known) and _NUMBER.fullmatch(word):
        return math.isclose(float(known), float(word), rel_tol=tolerance, abs_tol=tolerance)
    return known in (word, VARIES)


def _rounded(line: str, tolerance: float) -> str:
    if not tolerance:
        return line
    digits = max(-math.floor(math.log10(tolerance)), 1)
    return _NUMBER.sub(lambda found: f"{round(float(found[0]), digits):.{digits}g}", " ".join(line.split()))
