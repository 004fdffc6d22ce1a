"""Options that the good side of a boundary may only ignore.

A scenario's author checks that the feature ran. A script from a report has no such check.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from triage.drafting.trees import tree_of
from triage.model.observation import Frame
from triage.model.release import Release
from triage.releases.evidence import Evidence

_OPTION = re.compile(r"[a-z]\w{5,60}")


def options_unknown_to(
    good: Release, bad: Release, code: str, frames: Sequence[Frame], evidence: Evidence
) -> list[str]:
    """The script's keywords and their words that stand in the traceback's files only on the bad side."""
    options = list(dict.fromkeys(filter(_OPTION.fullmatch, _options(code))))
    if not options:
        return []
    files = list(dict.fromkeys(frame.file for frame in frames if not frame.is_own))
    pairs = list(zip(evidence.texts(good, files), evidence.texts(bad, files), strict=True))
    # A file that the good release lacks may only have moved.
    if any(after and not before for before, after in pairs):
        return []
    known, later = (set(re.findall(r"\w+", " ".join(pair[side] or "" for pair in pairs))) for side in (0, 1))
    return [each for each in options if each in later and each not in known]


def _options(code: str) -> Iterator[str]:
    for node in ast.walk(tree_of(code)):
        if isinstance(node, ast.keyword):
            yield node.arg or ""
            if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
                yield node.value.value
