"""The protocol of every search.

A strategy is a pure function of the results so far. It returns its answer, or raises `Wanted` with the
cells that it needs first, and is then asked again from the top. So it reads like a plain program:

    def first_good(results):
        return next(n for n in range(10) if results.of(n).outcome.is_good)
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from triage.model.observation import Result

Cell = TypeVar("Cell", bound=Hashable)
_Answer = TypeVar("_Answer", covariant=True)


class Rerun(NamedTuple):
    """A cell for one more run of a position. Its result counts all the runs there so far."""

    position: int
    number: int


class Wanted(Exception):
    """With no cells, it only waits for those that are running. Of those, the `needless` are given up."""

    def __init__(self, cells: Iterable[Any] = (), needless: Iterable[Any] = ()) -> None:
        self.cells = list(dict.fromkeys(cells))
        self.needless = list(needless)


@dataclass(frozen=True)
class Results(Generic[Cell]):
    known: Mapping[Cell, Result]
    running: Collection[Cell] = ()

    def of(self, cell: Cell) -> Result:
        return self.of_all([cell])[0]

    def of_all(self, cells: Iterable[Cell]) -> list[Result]:
        """They are probed side by side."""
        cells = list(cells)
        if missing := [cell for cell in cells if cell not in self.known]:
            raise Wanted(missing)
        return [self.known[cell] for cell in cells]


class Strategy(Protocol[Cell, _Answer]):
    def __call__(self, results: Results[Cell], /) -> _Answer: ...
