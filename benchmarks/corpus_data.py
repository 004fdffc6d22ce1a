"""The recorded histories of real bugs, from which the search learns and on which it is judged."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Self

from packaging.version import Version

from triage.model.cause import Cause
from triage.model.clue import ABSENT, Clue
from triage.model.observation import Outcome, Result
from triage.model.release import Release
from triage.search.forecast import Forecast, as_clues
from triage.search.history import History, Mark

CORPUS = Path(__file__).with_name("corpus")
RECORDS = CORPUS / "histories.jsonl"
MINED = CORPUS / "mined.jsonl"
LACKS_FEATURE = "it would also show in a release without the feature"
RESULTS = {
    "o": Result(Outcome.PASS),
    "x": Result(Outcome.BUG),
    "f": Result(Outcome.BUG, reason=LACKS_FEATURE),
    # The records do not say why, so the search is not told that two failed alike.
    "-": Result(Outcome.OTHER),
    "u": Result(Outcome.UNAVAILABLE, cause=Cause.BUILD),
}
_WINDOW = 36


@dataclass(frozen=True)
class Record:
    """One axis of one scenario, with every release run."""

    scenario: str
    package: str
    outcomes: str
    """A key of `RESULTS` for each release."""
    start: int
    reported: int | None
    versions: Sequence[str]
    uploaded: Sequence[int | None]
    yanked: Sequence[int]
    unbuilt: Sequence[int]
    clues: Sequence[tuple[float, str]]
    """A weight, and the fingerprints in turn, each with its number of releases: `absent*3 1*20 unread*2`."""
    forecast: str = ""
    """Where the error is a missing name, what the source foretells: `o`, `x` or `.` for each release."""

    @classmethod
    def of(
        cls,
        scenario: str,
        package: str,
        outcomes: str,
        start: int,
        reported: datetime | None,
        releases: Sequence[Release],
        python: Version,
        clues: Sequence[Clue],
        forecast: Forecast = (),
    ) -> Self:
        return cls(
            scenario,
            package,
            outcomes,
            start,
            int(reported.timestamp()) if reported else None,
            [str(each.version) for each in releases],
            [int(each.uploaded.timestamp()) if each.uploaded else None for each in releases],
            [n for n, each in enumerate(releases) if each.yanked],
            [n for n, each in enumerate(releases) if not each.has_wheel_for(python)],
            [(round(clue.weight, 3), pack(clue.values)) for clue in clues],
            "".join(mark or "." for mark in forecast),
        )

    @property
    def history(self) -> History:
        releases = [
            Release(Version(version), _moment(self.uploaded[n]), n in self.yanked)
            for n, version in enumerate(self.versions)
        ]
        history = History.of(releases, self.start, _moment(self.reported), self.unbuilt)
        clues = [Clue(_unpack(text), weight) for weight, text in self.clues]
        return replace(history, clues=[*clues, *as_clues(self.foretold)])

    @property
    def foretold(self) -> Forecast:
        return [None if letter == "." else Mark(letter) for letter in self.forecast]

    @property
    def truth(self) -> dict[int, Mark]:
        """As `--full` has it: a release that is older than the feature is not bad."""
        first_good = self.outcomes.find("o")
        return {
            n: Mark.SKIP
            if letter == "f" and n < first_good < self.start
            else Mark.of(RESULTS[letter].outcome)
            for n, letter in enumerate(self.outcomes)
        }

    def window(self) -> Self:
        """A few dozen releases, with the reporter's at a random place among them."""
        latest = max(len(self.versions) - _WINDOW, 0)
        low = max(min(self.start - Random(self.scenario).randint(6, _WINDOW - 7), latest), 0)
        part = slice(low, low + _WINDOW)
        return replace(
            self,
            outcomes=self.outcomes[part],
            forecast=self.forecast[part],
            start=self.start - low,
            versions=self.versions[part],
            uploaded=self.uploaded[part],
            yanked=[n - low for n in self.yanked],
            unbuilt=[n - low for n in self.unbuilt],
            clues=[(weight, pack(_unpack(text)[part])) for weight, text in self.clues],
        )


def pack(values: Sequence[str | None]) -> str:
    names: dict[str | None, str] = {None: "unread", ABSENT: ABSENT}
    spells = groupby(names.setdefault(value, str(len(names) - 1)) for value in values)
    return " ".join(f"{name}*{len(list(spell))}" for name, spell in spells)


def _unpack(text: str) -> list[str | None]:
    spells = (spell.split("*") for spell in text.split())
    return [None if name == "unread" else name for name, count in spells for _ in range(int(count))]


def _moment(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def load_records(path: Path = RECORDS) -> list[Record]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [Record(**json.loads(line)) for line in lines]


def save_records(records: Sequence[Record], path: Path = RECORDS) -> None:
    ordered = sorted(records, key=lambda record: (record.scenario, record.package))
    path.write_text("".join(f"{json.dumps(asdict(each), separators=(',', ':'))}\n" for each in ordered))
