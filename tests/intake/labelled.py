"""Reports with their answers, and what the reader makes of them in the same shape."""

import tomllib
from pathlib import Path

from triage.intake.report import parse_report

_UNSAID = {"python": None, "packages": {}, "known_good": {}, "also_failing": {}, "error": None}


def load(paths):
    """Each report's text and answer, by its name."""
    return {
        name: (entry.pop("text"), _UNSAID | entry)
        for path in sorted(paths)
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def read(text):
    report = parse_report(text)
    return {
        "python": report.environment.python,
        "packages": report.environment.packages,
        "known_good": report.known_good,
        "also_failing": {name: list(versions) for name, versions in report.also_failing.items()},
        "error": report.error and " ".join(str(report.error).split()),
    }


LABELLED = load(Path(__file__).with_name("texts").glob("*.toml"))
