"""A run that works, as an option whose command installs just what was run."""

from collections.abc import Sequence

from packaging.version import Version

from triage.findings.options import Installation, source_words, version_option
from triage.model.finding import Option
from triage.model.lock import Lock
from triage.model.observation import Result
from triage.model.pins import PYTHON
from triage.questions.inquiry import Inquiry
from triage.releases.index import Index


def offer(inquiry: Inquiry, result: Result, chosen: Sequence[str]) -> Option:
    """`chosen` are the packages that were moved on purpose."""
    base, locker = inquiry.base, inquiry.oracle.locker
    before = base.resolved
    if not isinstance(before, Lock):
        before = Lock(base.python, {name: str(version) for name, version in base.pins.items()})
    assert result.lock
    installation = _installation(locker.index, before, result.lock)
    return version_option(before, result, chosen, base.requirements, locker.needs.declared, installation)


def _installation(index: Index, before: Lock, after: Lock) -> Installation:
    new = {n: v for n in before.differences(after) if n != PYTHON and (v := after.version_of(n))}
    index.fetch_all(new)
    also = [name for name, version in new.items() if before.packages and _newest(index, name) != version]
    # A new interpreter needs everything else too, and no stranger can have a local version.
    is_exclusive = before.python == after.python and not all(each.local for each in new.values())
    sources = index.own_sources(new)
    options = source_words([sources.get(name) for name in new], is_exclusive=is_exclusive)
    if index.sources.torch_backend and any(version.local for version in new.values()):
        return Installation(("uv", "pip"), [*options, f"--torch-backend={index.sources.torch_backend}"], also)
    return Installation(("pip",), options, also)


def _newest(index: Index, name: str) -> Version | None:
    return max((each.version for each in index.releases(name) if each.is_stable), default=None)
