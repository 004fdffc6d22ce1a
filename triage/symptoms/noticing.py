"""What a user may have meant, where a subject passes and no kind of symptom was given."""

import re
from collections.abc import Iterator

from triage.model.observation import Observation
from triage.model.subject import Subject

_WARNING = re.compile(r"(?:\b[A-Z]\w*Warning: |\bWARNING\b).*")
_LONG_RUN = 2


def noticed(subject: Subject, run: Observation) -> Iterator[str]:
    def asking(kind: str) -> str:
        return subject.command_line("bisect", "--symptom", kind)

    if run.exit_status is None:
        yield f"It did not end. If it hangs: {asking('hang')}"
        return
    warned = _WARNING.search(run.log)
    if warned:
        yield f"It warns: `{warned[0].strip()[:160]}`. To ask about that: {asking('warning')}"
    if run.seconds >= _LONG_RUN:
        yield f"It takes {run.seconds:.1f} s. If it was quicker once: {asking('slow')}"
    elif not warned:
        yield "It raises nothing. --symptom asks about a warning, its output, or its being slow or using more memory."
