"""Following all of a package's names through its releases."""

import gc
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager

from triage.model.lifetimes import Lifetimes, Listed
from triage.model.release import Release
from triage.names.contents import Contents
from triage.names.step import Step
from triage.releases.evidence import Evidence
from triage.releases.http import IndexUnreachable
from triage.releases.wheels import Damaged, Unreadable

_TRIES = 4


def extend(known: Lifetimes, releases: Sequence[Release], tops: Collection[str], evidence: Evidence) -> None:
    """To these releases. Where one has come out between two that were read, those after it are read again."""
    listed = [
        Listed(str(e.version), f"{e.uploaded:%Y-%m-%d}" if e.uploaded else "", e.yanked) for e in releases
    ]
    pairs = enumerate(zip(known.releases, listed, strict=False))
    same = next(
        (at for at, (old, new) in pairs if old.version != new.version), min(len(known.releases), len(listed))
    )
    known.forget_from(same)
    known.releases[:] = listed[:same]
    if same == len(listed):
        return
    old, since = None, dict[str, int]()
    try:
        with _without_collecting():
            for position in range(max(same - 1, 0), len(releases)):
                new = _contents(evidence, releases[position], tops, position, old)
                if new and new.vocabularies:
                    Step(known, old, new, since).take()
                    old, known.releases[:] = new, listed[: position + 1]
                gc.collect(0)
    except Damaged:
        pass
    finally:
        # A step may have been cut short. What came before it is good.
        known.forget_from(len(known.releases))
        _prune(known)


def _contents(
    evidence: Evidence, release: Release, tops: Collection[str], position: int, before: Contents | None
) -> Contents | None:
    """None for a release that has no source to read. Among so many requests, one may well fail."""
    for tries_left in reversed(range(_TRIES)):
        try:
            with closing(evidence.archive(release)) as archive:
                return Contents(archive, tops, position, before)
        except (Damaged, IndexUnreachable):
            if not tries_left:
                raise
        except Unreadable:
            break
    return None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Going through the same syntax trees again and again, the collector would take longer than the work."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _prune(known: Lifetimes) -> None:
    """An attribute that never changed is needed only where it is inherited, or hides one that is."""
    attributes, bases = known.tables["attribute"], known.tables["base"]
    for holder in bases.keys() - {base for own in bases.values() for base in own}:
        ancestors = known.ancestors(holder)
        attributes[holder] = {
            name: lifetime
            for name, lifetime in attributes[holder].items()
            if lifetime[1:] or any(name in attributes.get(each, ()) for each in ancestors)
        }
        if ":" in holder or not (attributes[holder] or ancestors):
            del attributes[holder], bases[holder]
