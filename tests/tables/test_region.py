"""The search of a grid, on made-up regions."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.model.observation import Outcome, Result
from triage.search.region import Region
from triage.search.strategy import Results, Wanted


def trace(works, rows=30, columns=30, known=None, is_open=lambda row, column: True):
    """The places that it gets wrong, and its runs."""
    places = {place for place in product(range(rows), range(columns)) if is_open(*place)}
    region, known = Region(places, range(rows), range(columns)), dict(known or {})
    while True:
        try:
            outcomes = region(Results(known))
            return {at for at in places if (outcomes[at] is Outcome.PASS) != works(*at)}, known
        except Wanted as wanted:
            cells = wanted.cells
        assert cells
        assert places - known.keys() >= set(cells)
        known |= {at: Result(Outcome.PASS if works(*at) else Outcome.BUG) for at in cells}


def stairs(row, column):
    return row >= column // 5 * 5


@pytest.mark.slow
@given(st.lists(st.integers(0, 30), min_size=1, max_size=30), st.booleans(), st.booleans())
def test_any_stepped_edge_is_exact_within_180_runs(heights, falling, above):
    heights.sort(reverse=falling)
    wrong, runs = trace(lambda row, column: (row >= heights[column * len(heights) // 30]) == above)
    assert not wrong
    assert len(runs) <= 180


@pytest.mark.parametrize(
    "works",
    [
        pytest.param(lambda r, c: abs(r // 3 - c // 3) <= 1, id="a band"),
        pytest.param(lambda r, c: stairs(r, c) and r != 17, id="a broken row"),
        pytest.param(lambda r, c: stairs(r, c) and c != 11, id="a broken column"),
        pytest.param(lambda r, c: stairs(r, c) and not (20 <= r < 27 and 3 <= c < 10), id="a hole"),
        pytest.param(lambda r, c: stairs(r, c) or (2 <= r < 9 and 19 <= c < 26), id="an island"),
    ],
)
def test_other_shapes_are_exact_too(works):
    wrong, runs = trace(works)
    assert not wrong
    assert len(runs) <= 200


def test_what_is_ruled_out_is_never_run_and_each_working_release_was_seen_to_work():
    wrong, runs = trace(lambda row, column: True, is_open=stairs)
    assert not wrong
    assert {row for row, _ in runs} == {column for _, column in runs} == set(range(30))


def test_a_new_release_costs_few_runs():
    _, before = trace(stairs)
    for rows, columns in ((31, 30), (30, 31)):
        wrong, after = trace(stairs, rows, columns, before)
        assert not wrong
        assert len(after) - len(before) <= 15
