"""The packages that a subject needs by name. The others are there only because these require them."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from packaging.requirements import Requirement

from triage.envs.baseline import Baseline
from triage.model.pins import for_parts, holds_here, name_of
from triage.model.subject import Command
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.subjects.stand_ins import imported_by
from triage.subjects.surroundings import MOST_OWN_FILES, own_files


def needed_by_name(oracle: Oracle, base: Baseline) -> list[Requirement]:
    """With the limits that the user's own files declare."""
    needs, program = oracle.subject.needs, oracle.subject.program
    if not needs.installed:
        return list(base.requirements)
    if needs.asked:
        return [each for each in needs.asked if name_of(each) not in needs.supplied]
    installed = {name for name in base.packages if base.version_of(name)}
    required = _required_among(oracle, base, sorted(installed))
    names = (installed - required) | (installed & {name_of(each.requirement) for each in needs.direct})
    if isinstance(program, Command):
        files = islice(own_files(program.files), MOST_OWN_FILES)
        names |= installed & {name for path in files for name in imported_by(program.source_of(str(path)))}
        names |= installed & {program.program_name}
    limits = [
        Requirement(f"{e.requirement.name}{e.requirement.specifier}") for e in needs.declared if not e.package
    ]
    addresses = [Requirement(f"{name} @ {base.packages[name]}") for name in base.packages.keys() - installed]
    return [*map(Requirement, sorted(names - {"pip"})), *limits, *addresses]


def _required_among(oracle: Oracle, base: Baseline, installed: Sequence[str]) -> set[str]:
    """Also through an extra that one of them asks of another."""
    stated = dict(zip(installed, together(partial(_stated_by, oracle, base), installed), strict=True))
    pending = [(name, "") for name in installed]
    seen, required = set(pending), set[str]()
    while pending:
        package, extra = pending.pop()
        for each in stated.get(package, ()):
            if holds_here(for_parts(str(each.marker or ""), [extra] * bool(extra)), base.python.version):
                required.update({name_of(each)} - {package})
                pending += (further := {(name_of(each), one) for one in each.extras} - seen)
                seen |= further
    return required


def _stated_by(oracle: Oracle, base: Baseline, package: str) -> list[Requirement]:
    version = base.version_of(package)
    release = oracle.locker.index.release(package, version) if version else None
    return oracle.evidence.requirements(release) if release else []
