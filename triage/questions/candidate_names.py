"""The names that a candidate drops, and that a dependent's newest release still uses."""

import json
from collections import defaultdict
from collections.abc import Iterator

from triage.drafting.asking import asking_code
from triage.model.change import Change
from triage.model.implied import implied_needs
from triage.model.observation import Result
from triage.model.release import Release
from triage.model.scenario import load_scenario
from triage.model.symbol import Presence, Symbol
from triage.names.files import dotted
from triage.oracle.workbench import Workbench
from triage.process.supervisor import scratch_folder
from triage.questions.candidate_sides import Sides
from triage.questions.outlook import FOR_ITS_DEVELOPERS
from triage.questions.whether_it_works import works_oracle
from triage.subjects.scenario import scenario_subject

_MARK = "These worked: "
# One run tries them all, since importing the packages takes longer than the checks.
_SCRIPT = """\
# /// script
# dependencies = {dependencies}
#
# [tool.triage]
# timeout = 600
# ///
worked = []
for number, code in enumerate({checks!r}):
    try:
        exec(code, {{}})
        worked.append(number)
    except Exception:
        pass
print({mark!r} + str(worked))
"""


def lost_names(bench: Workbench, sides: Sides, dependent: str, release: Release) -> Iterator[Change]:
    """The source says which to try. Each is then asked for on both sides, and each file that uses it is imported."""
    if not (places := _places(bench, sides, release)):
        return
    asking = {symbol: asking_code(symbol) for symbol in places}
    importing = {path: f"import {dotted(path)}" for each in places.values() for path, _ in each}
    checks = [*asking.values(), *importing.values()]
    package, code = sides.build.package, "\n".join(checks)
    wanted = [dependent, package, *implied_needs([dependent, package], code)]
    with scratch_folder() as folder:
        path = folder / f"names_used_by_{dependent.replace('-', '_')}.py"
        path.write_text(_SCRIPT.format(dependencies=json.dumps(wanted), checks=checks, mark=_MARK))
        script = load_scenario(path)
        runs = sides.of(works_oracle(bench, scenario_subject(script, bench.snapshots), "matrix"), script)
        if not runs or runs.locks[0].version_of(dependent) != release.version:
            return
        before, after = _worked(runs.before()), _worked(runs.after())
    if before is None or after is None:
        sides.notes.add(f"{dependent} may use {len(places)} names that go, but no run could confirm that.")
        return
    broken = {checks[number] for number in before - after}
    for symbol, ((file, line), *more) in places.items():
        if asking[symbol] in broken:
            lost = [dotted(each) for each, _ in places[symbol] if importing[each] in broken]
            place = f"{file}:{line}" + f" and {len(more)} more" * bool(more)
            fails = f", and `import {lost[0]}` fails" if lost else ""
            yield sides.change(
                dependent, "broke", f"{release.version} uses {symbol.words}, which goes ({place}){fails}"
            )


def _places(bench: Workbench, sides: Sides, release: Release) -> dict[Symbol, list[tuple[str, int]]]:
    names, places = bench.names, defaultdict[Symbol, list[tuple[str, int]]](list)
    for path, use in names.uses(release, names.tops(sides.before)):
        if not FOR_ITS_DEVELOPERS.search(path):
            places[use.symbol].append((path, use.line))

    def goes(symbol: Symbol) -> bool:
        presence = names.has(sides.candidate, symbol).presence
        is_missing = presence.seems_missing and presence is not Presence.ORPHANED
        return is_missing and bool(names.has(sides.before, symbol).presence.answer)

    return {symbol: sorted(set(places[symbol])) for symbol in sorted(places, key=str) if goes(symbol)}


def _worked(result: Result) -> set[int] | None:
    _, mark, rest = (result.observation.log if result.observation else "").rpartition(_MARK)
    return set(json.loads(rest.partition("\n")[0])) if mark else None
