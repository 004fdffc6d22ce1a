"""The packages that a subject needs by name. The others are there only because these require them."""

from email.parser import HeaderParser
from itertools import islice

from packaging.requirements import Requirement

from triage.envs.baseline import Baseline
from triage.model.pins import holds_here, name_of, parse_requirements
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
    required = {
        name for found in together(lambda name: _required_by(oracle, base, name), installed) for name in found
    }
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


def _required_by(oracle: Oracle, base: Baseline, package: str) -> list[str]:
    version = base.version_of(package)
    release = oracle.locker.index.release(package, version) if version else None
    headers = HeaderParser().parsestr(oracle.evidence.metadata(release) if release else "")
    stated = parse_requirements(headers.get_all("Requires-Dist", []))
    # What an extra brings in counts too, such as the CUDA libraries that torch asks for through one.
    is_bulky = package.startswith("cuda-")
    return [name_of(each) for each in stated if is_bulky or holds_here(each.marker, base.python.version)]
