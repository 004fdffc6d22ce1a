"""The one loop: ask a strategy, probe what it wants, and ask again as soon as any probe ends."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from triage.model.observation import Result
from triage.process.cancellation import Cancellation, Cancelled
from triage.search.strategy import Cell, Results, Strategy, Wanted

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")
# More threads than jobs, since resolving and downloading mostly wait. The executor limits what runs.
_SPARE_THREADS = 3


def drive(
    strategy: Strategy[Cell, _Answer],
    probe: Callable[[Cell], Result],
    jobs: int,
    known: dict[Cell, Result] | None = None,
) -> _Answer:
    """`known` are results to start from, and gains the new ones."""
    known = {} if known is None else known
    running: dict[Any, Future[Result]] = {}
    cancellations: dict[Any, Cancellation] = {}
    with _threads(jobs + _SPARE_THREADS) as pool:
        while True:
            try:
                answer = strategy(Results(known, running.keys()))
                if not running:
                    return answer
            except Wanted as wanted:
                for cell in wanted.needless:
                    cancellations[cell].cancel()
                for cell in (cell for cell in wanted.cells if cell not in running):
                    cancellations[cell] = Cancellation()
                    running[cell] = pool.submit(cancellations[cell].run, partial(probe, cell))
            assert running, "the strategy waits for nothing"
            wait(running.values(), return_when=FIRST_COMPLETED)
            for cell in [cell for cell, future in running.items() if future.done()]:
                with suppress(Cancelled):
                    known[cell] = running.pop(cell).result()


def together(work: Callable[[_Item], _Answer], items: Iterable[_Item], at_once: int = 8) -> list[_Answer]:
    """For pieces of work that do not depend on each other, such as the searches of two axes."""
    with _threads(at_once) as pool:
        futures = [pool.submit(work, item) for item in items]
        for future in as_completed(futures):
            future.result()
    return [future.result() for future in futures]


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """After a failure, what has begun is finished and stored. After Ctrl-C, closing the workbench ends it."""
    pool, is_interrupted = ThreadPoolExecutor(count), False
    try:
        yield pool
    except KeyboardInterrupt:
        is_interrupted = True
        raise
    finally:
        pool.shutdown(wait=not is_interrupted, cancel_futures=True)
