"""The search between two commits, through branches, cherry-picks and merges."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from triage.engine.inquiry import Inquiry
from triage.engine.leads import watches_for
from triage.releases.outline import Outline
from triage.releases.repository import NoHistory, Repository
from triage.search.bisector import close_gap
from triage.search.history import ANYWHERE, Clue, History, Mark, transitions

# A commit changes far less than a release does, so the same clue says more about it.
_COMMIT_FACTOR = 8


@dataclass(frozen=True)
class Culprits:
    commits: Sequence[str]
    """One, or several where those between do not build or fail in another way."""
    merge: str | None = None
    """The merge that brought it in, whose subject may name the pull request."""
    doubt: str | None = None


class CommitSearch:
    def __init__(
        self, inquiry: Inquiry, package: str, repository: Repository, mark: Callable[[str], Mark]
    ) -> None:
        self._inquiry = inquiry
        self._repository = repository
        self._mark = mark
        self._watches = watches_for(inquiry, package)
        self._outline = cache(lambda blob: Outline(repository.text(blob)) if blob else None)

    def between(self, old: str, new: str) -> Culprits:
        """One of the two is good and the other bad."""
        repository, before = self._repository, self._mark(old)
        fork = repository.fork(old, new)
        if fork is None:
            raise NoHistory("the two tags share no history")
        if fork == old:
            return self._along(old, new, before)
        if self._mark(fork) in (before, Mark.SKIP):
            return self._along(fork, new, before)
        # The older release's own branch made the difference. If the newer one had that change too,
        # by a cherry-pick, then something later undid it.
        on_branch = self._along(fork, old, self._mark(fork))
        twin = repository.twin(on_branch.commits[-1], fork, new)
        if twin and self._mark(twin) is before:
            return self._along(twin, new, before)
        return replace(
            on_branch,
            doubt="the difference was made on the older release's own branch, which the newer lacks",
        )

    def _along(self, old: str, new: str, before: Mark) -> Culprits:
        """`old` is taken to be `before`, and `new` the opposite. Each is run if the answer rests on it."""
        chain, after = self._repository.path(old, new), Mark.GOOD if before is Mark.BAD else Mark.BAD
        seen = {0: before, len(chain) - 1: after}
        history = History([0] * len(chain), ANYWHERE, clues=self._clues(chain))
        while positions := close_gap(history, seen):
            marks = self._inquiry.bench.together(self._mark, [chain[position] for position in positions])
            seen |= dict(zip(positions, marks, strict=True))
        # Where it changes more than once, the last change is the one that the newer release has.
        low, high = transitions(seen)[-1]
        if (self._mark(chain[low]), self._mark(chain[high])) != (before, after):
            return Culprits(
                chain[low + 1 : high + 1],
                doubt="the commit at which the branches part does not show either outcome",
            )
        if high - low > 1:
            return Culprits(
                chain[low + 1 : high + 1],
                doubt="the commits before the last of these do not build, or fail in another way",
            )
        return self._into_merge(chain[low], chain[high], before) or Culprits([chain[high]])

    def _into_merge(self, parent: str, commit: str, before: Mark) -> Culprits | None:
        """None where it is no merge, or where neither side alone has the change."""
        for side in self._repository.parents(commit):
            fork = self._repository.fork(parent, side)
            if side == parent or not fork or fork == side or self._mark(side) is before:
                continue
            if self._mark(side) is Mark.SKIP:
                return Culprits(
                    [*self._repository.path(fork, side)[1:], commit], doubt="the merged branch cannot be run"
                )
            found = self._along(fork, side, before)
            if not found.doubt or self._mark(fork) is before:
                return replace(found, merge=found.merge or commit)
        return None

    def _clues(self, chain: Sequence[str]) -> list[Clue]:
        repository = self._repository
        inside = [path for path in repository.files(chain[-1]) if path.startswith(repository.subdirectory)]
        clues, folders = [], set()
        for file in dict.fromkeys(watch.file for watch in self._watches):
            path = min((path for path in inside if f"/{path}".endswith(f"/{file}")), key=len, default=None)
            if path:
                folders.add(path.removesuffix(file) + file.partition("/")[0])
                blobs = repository.objects(chain, path)
                for watch in (watch for watch in self._watches if watch.file == file):
                    fingerprint = cache(
                        partial(lambda w, blob: w.fingerprint(self._outline(blob), ""), watch)
                    )
                    clues.append(Clue([fingerprint(blob) for blob in blobs], watch.weight * _COMMIT_FACTOR))
        return clues + [
            Clue([each or "absent" for each in repository.objects(chain, folder)], 2)
            for folder in sorted(folders)
        ]
