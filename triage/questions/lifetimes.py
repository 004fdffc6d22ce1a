"""Reading the names of the releases that came out since a package's were last read."""

from collections.abc import Iterable
from datetime import UTC, datetime

from triage.model.lifetimes import Lifetimes
from triage.model.names import distribution, modules_of
from triage.names.census import extend
from triage.names.chronicle import readable
from triage.names.library import Names
from triage.releases.indexes import Indexes
from triage.store.lifetimes import LifetimeFiles

_OLDEST = datetime(2019, 1, 1, tzinfo=UTC)


def read_further(indexes: Indexes, packages: Iterable[str]) -> None:
    files, names = LifetimeFiles(indexes.settings.cache), Names(indexes.evidence)
    for package in packages:
        # A local version may be someone's own fork, whose names are not for a website.
        releases = [
            each for each in readable(indexes.index_for().releases(package)) if not each.version.local
        ]
        first = next(
            (at for at, e in enumerate(releases) if (e.uploaded or _OLDEST) >= _OLDEST), len(releases)
        )
        if not (releases := releases[max(first - 1, 0) :]):
            continue
        known = files.get(package) or Lifetimes(package)
        before = list(known.releases)
        with indexes.progress.working(f"Reading the names of {package}"):
            tops = {top for each in (releases[0], releases[-1]) for top in names.tops(each)}
            try:
                extend(known, releases, _own(package, tops), indexes.evidence)
            finally:
                if known.releases and known.releases != before:
                    files.keep(known)


def _own(package: str, tops: set[str]) -> set[str]:
    """Wheels have come with `tests` and `utils` at their top, and a missing `utils` is not theirs."""
    spelled = {each.replace("-", "_") for each in modules_of(package)}
    named = {top for top in tops if distribution(top) == package}
    return (named or (tops if len(tops) == 1 else set())) | spelled
