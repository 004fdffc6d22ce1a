"""The direct dependencies whose bounds are asked for."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from packaging.requirements import Requirement

from triage.envs.baseline import Baseline
from triage.model.cause import Unavailable
from triage.model.errors import BadInput, suggestion
from triage.model.pins import holds_here, name_of
from triage.model.subject import Dependency, Needs
from triage.oracle.oracle import Oracle

_FOR_DEVELOPERS = re.compile(
    r"(dev(el(op(ment)?)?)?|test(s|ing)?|docs?|lint(ing)?|typ(es|ing)|build|release)(-.*)?"
)


def dependencies_to_bound(oracle: Oracle, packages: Sequence[str]) -> dict[str, Dependency]:
    needs, base = oracle.subject.needs, oracle.baselines.reporter
    declared = _declared(needs, base)
    for name in packages:
        if name not in declared and name not in base.packages:
            raise BadInput(
                f"--package {name}: it is neither required nor installed.{suggestion(name, declared)}"
            )
    chosen = {name: declared.get(name) or Dependency(Requirement(name)) for name in packages}
    chosen = chosen or {
        name: each for name, each in declared.items() if not _FOR_DEVELOPERS.fullmatch(each.extra)
    }
    if not chosen:
        raise BadInput(
            "No dependency is declared here, so there is nothing to bound. "
            "List them in pyproject.toml, or name an installed package with --package."
        )
    for name in chosen:
        oracle.locker.index.required(name, needs.where(name))
    return chosen


def _declared(needs: Needs, base: Baseline) -> dict[str, Dependency]:
    """Each package once. What the project always requires outranks what an extra does."""
    declared = needs.direct or [Dependency(each) for each in needs.requirements]
    found: dict[str, Dependency] = {}
    for each in sorted(
        declared, key=lambda each: (bool(each.extra), bool(_FOR_DEVELOPERS.fullmatch(each.extra)))
    ):
        name = name_of(each.requirement)
        is_listed = not (each.requirement.url or name in needs.supplied)
        if is_listed and holds_here(each.requirement.marker, base.python.version):
            found.setdefault(name, each)
    return found


def with_extras(oracle: Oracle, dependencies: Mapping[str, Dependency]) -> Baseline:
    """The user's environment with those that it lacks. Tests of an extra are skipped where it is not installed."""
    base, added = oracle.baselines.reporter, []
    for name, each in dependencies.items():
        if base.packages and name not in base.packages:
            with suppress(Unavailable):
                base = oracle.baselines.extended(base, each.requirement)
                added.append(name)
    if added:
        oracle.notes.add(f"The runs also had {', '.join(added)}, which {oracle.subject.needs.origin} lacks.")
    return base
