"""When a project or a script was last known to work, from its history and its files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from statistics import median_high

from triage.model.subject import Command, Subject
from triage.names.files import Folder
from triage.subjects.surroundings import own_files

_MOST_FILES = 2000
_DAY = timedelta(days=1)
# Files that were copied or checked out lately say nothing, and build tools give theirs a fixed day long ago.
_SETTLED, _EARLIEST = timedelta(days=30), datetime(2012, 1, 1, tzinfo=UTC)
_CHANGELOG = re.compile(r"(changes|changelog|history|news|release.?notes)(\.\w+)?", re.IGNORECASE)
_DATE = re.compile(r"\b20[1-9]\d-[01]\d-[0-3]\d\b")


def likely_days(subject: Subject) -> list[datetime]:
    """The likeliest first. Each is the end of a day, so that a second search resolves the same locks."""
    folder = subject.start if isinstance(subject.program, Command) else None
    files = list(islice(own_files(folder), _MOST_FILES)) if folder else []
    files = files or ([subject.scenario.path] if subject.scenario else [])
    found = [subject.needs.uv.exclude_newer, subject.last_commit, _last_edit(files)]
    found += [max(_dates_in(folder), default=None)] if folder else []
    days: list[datetime] = []
    for each in filter(None, found):
        is_new = all(abs(each - other) > _SETTLED for other in days)
        if is_new and _EARLIEST < each < datetime.now(UTC) - _DAY:
            days.append(end_of_day(each))
    return days


def end_of_day(moment: datetime) -> datetime:
    return (moment.astimezone(UTC) + _DAY).replace(hour=0, minute=0, second=0, microsecond=0)


def _last_edit(files: list[Path]) -> datetime | None:
    edits = [datetime.fromtimestamp(each.lstat().st_mtime, UTC) for each in files]
    old = [each for each in edits if each < datetime.now(UTC) - _SETTLED]
    return max(old) if old and median_high(edits) <= max(old) + _SETTLED else None


def _dates_in(folder: Path) -> Iterator[datetime]:
    """Those of a changelog, and those at which a notebook's cells were run."""
    for path in islice(folder.iterdir(), _MOST_FILES):
        if _CHANGELOG.fullmatch(path.name) or path.suffix == ".ipynb":
            for found in _DATE.findall((Folder(folder, ()).text(path.name) or "").replace("T", " ")):
                with suppress(ValueError):
                    yield datetime.fromisoformat(found).replace(tzinfo=UTC)
