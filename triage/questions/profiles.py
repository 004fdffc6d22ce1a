"""Where the time goes, from runs under a profiler."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from triage.model.finding import Gain
from triage.model.lock import Lock
from triage.model.observation import Frame
from triage.oracle.oracle import Oracle

_MOST_GAINS = 5
_TELLING_SHARE = 0.05
_LEAST_GAIN = 0.005
_PROFILER_SLOWS = 10


def gains(oracle: Oracle, quicker: Lock, slower: Lock, package: str) -> tuple[Gain, ...]:
    """The functions that take longer in the one than in the other."""
    before, after = (
        _profile(oracle, lock, f"{package} {lock.version_of(package)}") for lock in (quicker, slower)
    )
    gained = {
        name: seconds - before.get(name, 0)
        for name, seconds in after.items()
        if before and "<frozen" not in name
    }
    least = max(_TELLING_SHARE * sum(each for each in gained.values() if each > 0), _LEAST_GAIN)
    ranked = sorted(gained, key=lambda name: -gained[name])[:_MOST_GAINS]
    return tuple(Gain(name, round(gained[name], 3)) for name in ranked if gained[name] > least)


def busiest(oracle: Oracle) -> tuple[Frame, ...]:
    """With no traceback to go by, the packages that take the time are the first suspects. The busiest is last."""
    assert oracle.judge.bad_lock
    spent: defaultdict[str, float] = defaultdict(float)
    for name, seconds in _profile(oracle, oracle.judge.bad_lock, "as reported").items():
        spent[name.partition(" in ")[2].partition("/")[0]] += seconds
    telling = [name for name in spent if spent[name] > _TELLING_SHARE * sum(spent.values())]
    return tuple(Frame(name, 0, "") for name in sorted(telling, key=spent.__getitem__))


def _profile(oracle: Oracle, lock: Lock, label: str) -> Mapping[str, float]:
    profiler = replace(oracle.watching("profile"), time_limit=oracle.time_limit * _PROFILER_SLOWS)
    result = profiler.known(lock) or profiler.once(lock, f"{label}, under a profiler", purpose="confirm")
    return result.observation.readings.profile if result.observation else {}
