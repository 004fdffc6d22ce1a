"""Which release a traceback came from, going by the lines that it quotes."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from triage.model.observation import Frame
from triage.model.release import Release
from triage.releases.evidence import Evidence

_BATCHES = (1, 8, 16, 24)
_MOST_FRAMES = 8


def best_fit(releases: Sequence[Release], frames: Sequence[Frame], evidence: Evidence) -> Release | None:
    """The newest of those that fit the most frames. None where fewer than half of them fit any."""
    frames = [each for each in dict.fromkeys(frames) if each.line and each.file.endswith(".py")][
        -_MOST_FRAMES:
    ]
    if not frames:
        return None

    def score(release: Release) -> int:
        texts = evidence.texts(release, [frame.file for frame in frames])
        return sum(_fits(frame, text.split("\n")) for frame, text in zip(frames, texts, strict=True) if text)

    unread, scores = list(releases[::-1]), list[tuple[int, Release]]()
    with ThreadPoolExecutor(8) as pool:
        for size in _BATCHES:
            batch, unread = unread[:size], unread[size:]
            scores += zip(pool.map(score, batch), batch, strict=True)
            if any(fitting == len(frames) for fitting, _ in scores):
                break
    most, best = max(scores, key=lambda pair: pair[0], default=(0, None))
    return best if 2 * most >= len(frames) else None


def _fits(frame: Frame, lines: Sequence[str]) -> bool:
    if frame.line > len(lines):
        return False
    if quoted := re.sub(r"[\s│]", "", frame.source):
        # Terminals cut a long line short.
        return re.sub(r"\s", "", lines[frame.line - 1]).startswith(quoted[:40])
    functions = (re.match(r"\s*(?:async )?def (\w+)", line) for line in reversed(lines[: frame.line]))
    return next((found[1] for found in functions if found), None) == frame.function
