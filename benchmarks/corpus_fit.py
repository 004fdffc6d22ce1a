"""`python -m benchmarks.corpus_fit` fits the search's prior to the recorded histories, and writes its weights."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp, softmax

from benchmarks.corpus_data import MINED, Record, load_records
from triage.search.history import Mark
from triage.search.posterior import WEIGHTS, Prior
from triage.search.traits import Suspect, terms, tree_of

# The standard deviations of the weights before any history is seen. One that is kept to a kind of change has few cases.
_SPREAD, _SPREAD_OF_A_KIND, _SPREAD_OF_THE_BASE = 1.5, 0.6, 4.0
# And their means, where reason says more than a few dozen histories can: code that decides an outcome changes with it.
_MEANS = {
    "suspect stays": -4.0,
    "suspect changes": 2.0,
    "suspect leaves the root's": 1.0,
    "suspect returns to the root's": 1.5,
    "suspect is restless": -0.7,
    "its weight": 1.0,
    "its changes": -0.7,
}
_SPREAD_OF_A_MEAN = 0.5
Terms = Sequence[tuple[str, float]]


class _Guess(NamedTuple):
    odds: Terms
    links: Sequence[Terms]


class _Case(NamedTuple):
    turned: Sequence[bool]
    """For each link with both ends known."""
    guesses: Sequence[_Guess]


def fit(records: Sequence[Record]) -> Prior:
    bug, testable = [], []
    for record in records:
        truth = record.truth.items()
        bug.append(_case(record, {n: m is Mark.BAD for n, m in truth if m is not Mark.SKIP}, suspects=True))
        testable.append(_case(record, {n: m is not Mark.SKIP for n, m in truth}, suspects=False))
    return Prior(_likeliest(bug), _likeliest(testable))


def _case(record: Record, holds: Mapping[int, bool], *, suspects: bool) -> _Case:
    links, listed = tree_of(record.history, record.start)
    known = [(n, link) for n, link in enumerate(links) if link.near in holds and link.far in holds]
    guesses = [
        _Guess(
            list(each.traits.items()),
            [
                list(terms({**link.traits, **each.along[n]}, link, holds=holds[link.near]))
                for n, link in known
            ],
        )
        for each in (Suspect({}, [{}] * len(links)), *(listed if suspects else ()))
    ]
    return _Case([holds[link.near] != holds[link.far] for _, link in known], guesses)


def _spread(name: str) -> float:
    if "any" in name.split(","):
        return _SPREAD_OF_THE_BASE
    return _SPREAD_OF_A_KIND if "," in name else _SPREAD_OF_A_MEAN if name in _MEANS else _SPREAD


def _likeliest(cases: Sequence[_Case]) -> dict[str, float]:
    rows = (row for case in cases for guess in case.guesses for row in (guess.odds, *guess.links))
    columns = {name: n for n, name in enumerate(sorted({name for row in rows for name, _ in row}))}

    def matrix(rows: Iterable[Terms]) -> Any:
        rows = list(rows)
        filled = np.zeros((len(rows), len(columns)))
        for number, row in enumerate(rows):
            filled[number, [columns[name] for name, _ in row]] = [factor for _, factor in row]
        return filled

    data = [
        (
            matrix(guess.odds for guess in case.guesses),
            np.stack([matrix(guess.links) for guess in case.guesses]) * np.where(case.turned, 1, -1)[:, None],
        )
        for case in cases
    ]
    spreads, means = np.array(list(map(_spread, columns))), np.array([_MEANS.get(n, 0) for n in columns])

    def loss(weights: Any) -> tuple[float, Any]:
        value, slope = np.sum(((weights - means) / spreads) ** 2) / 2, (weights - means) / spreads**2
        for guesses, links in data:
            before, odds = guesses @ weights, links @ weights
            after = before + log_expit(odds).sum(axis=1)
            value += logsumexp(before) - logsumexp(after)
            slope += (softmax(before) - softmax(after)) @ guesses
            slope -= np.tensordot(softmax(after)[:, None] * expit(-odds), links, 2)
        return value, slope

    found = minimize(loss, means, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return {name: round(float(found.x[n]), 2) for name, n in columns.items()}


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(vars(fit([*load_records(), *load_records(MINED)])), indent=1) + "\n")
