"""The end of `repair` and `upgrade`: the environment that passed, as an answer with its reasons and its command."""

import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from triage.envs.baseline import Baseline
from triage.findings.options import pins_in_the_way
from triage.findings.phrases import listed
from triage.findings.repair_headline import repair_headline
from triage.findings.support import check_support
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, describe_pins
from triage.model.repair import Held, Remaining, Repair
from triage.model.subject import Command
from triage.oracle.oracle import Oracle
from triage.oracle.revision import all_notes
from triage.oracle.workbench import Workbench
from triage.process.supervisor import scratch_folder
from triage.questions.ascent import Ascent, Stop
from triage.questions.inquiry import Inquiry
from triage.questions.offers import offer
from triage.symptoms.failing_tests import failures
from triage.symptoms.working import publishable, why_not

# Each has broken the builds of old sdists: setuptools 58 and 66 and 82, and Cython 3.
_OLDER_BUILD_TOOLS = (("setuptools<70", "cython<3"), ("setuptools<58", "cython<3"))
_FACTS_OF_A_RELEASE = (Cause.CONFLICT, Cause.BUILD, Cause.NO_PYTHON, Cause.CUT_SHORT)
_CONSTRAINTS = "build-constraints.txt"


@dataclass(frozen=True)
class Conclusion:
    bench: Workbench
    oracle: Oracle
    question: Literal["repair", "upgrade"]
    own: Result
    added: Sequence[str] = ()
    starts_elsewhere: bool = False

    def without_an_answer(self) -> Repair:
        headline = f"No environment was found in which {self.oracle.subject.name} does better than in yours."
        return self._counted(
            Repair(self.question, self.oracle.subject.name, "none", headline, remaining=_remaining(self.own))
        )

    def of(self, final: Result, ascent: Ascent | None = None, *, is_finished: bool = True) -> Repair:
        assert final.lock
        assert final.observation
        lock, before = final.lock, self._before()
        differences = before.differences(lock)
        changes = {name: new for name, (_, new) in differences.items() if new}
        if PYTHON in changes:
            changes[PYTHON] = lock.python.minor
        stops = ascent.reasons() if ascent else {}
        tools = self._build_tools(lock, changes) if is_finished else ()
        removed = tuple(name for name, (_, new) in differences.items() if not new)
        chosen = dict.fromkeys([*self.added, *(ascent.held if ascent and before.packages else ())])
        found = Repair(
            self.question,
            self.oracle.subject.name,
            "partial" if final.observation.failed else "pass",
            "",
            str(lock.python.version),
            dict(sorted(lock.packages.items())),
            changes,
            removed,
            tuple(self._held(ascent, lock, stops)) if ascent else (),
            _remaining(final),
            self._command(final, list(changes), removed, tools) if differences else None,
            tools,
            tuple(name for name in chosen if name in lock.packages and name not in before.packages),
            tuple(ascent.wholes.needing_floors(lock, stops)) if ascent and stops else (),
            observation=final.observation.id,
            is_finished=is_finished,
        )
        for obstacle in pins_in_the_way(changes, self.oracle.subject.needs.declared):
            self.oracle.notes.add(f"{obstacle}.")
        check_support(found, [final, *(each.result for each in stops.values())])
        return self._counted(replace(found, headline=repair_headline(found)))

    def _before(self) -> Lock:
        """What the user has, or with `--from` had."""
        base = self.oracle.baselines.reporter
        if self.starts_elsewhere and self.own.lock:
            return self.own.lock
        return base.resolved if isinstance(base.resolved, Lock) else Lock(base.python, {})

    def _counted(self, found: Repair) -> Repair:
        prober = self.oracle.prober
        return replace(
            found, probes=prober.probes, repeats=prober.repeats, notes=tuple(all_notes(self.oracle))
        )

    def _held(self, ascent: Ascent, lock: Lock, stops: Mapping[str, Stop]) -> list[Held]:
        held = []
        for name, stop in stops.items():
            own, error = lock.version_of(name), why_not(stop.result)
            if stop.result.outcome is Outcome.UNAVAILABLE and stop.result.cause not in _FACTS_OF_A_RELEASE:
                self.oracle.notes.add(
                    f"{name} stays at {own}, since {stop.version} could not be tried: {error}"
                )
                continue
            if not own or stop.version < own:
                step = f"went forward to {own}" if own else "was left out"
                self.oracle.notes.add(f"{name} {step}, since with {stop.version} it fails: {error}")
                continue
            tried = stop.result.lock or lock
            if along := {
                n: v
                for n in stops
                if n not in (name, PYTHON) and (v := tried.version_of(n)) != lock.version_of(n) and v
            }:
                error += f" (it needs {describe_pins(along)})"
            sides = [
                f"{each.major}.{each.minor}" if name == PYTHON else str(each) for each in (own, stop.version)
            ]
            held.append(
                Held(name, sides[0], sides[1], error, tuple(ascent.trials.failing_tests(stop.result)))
            )
        return held

    def _build_tools(self, lock: Lock, changes: Mapping[str, str]) -> tuple[str, ...]:
        """The probes may have had wheels that were built with an earlier day's tools, and the user will not."""
        index, python = self.oracle.locker.index, lock.python
        names = lock.packages if PYTHON in changes else changes
        releases = {name: (v := lock.version_of(name)) and index.release(name, v) for name in names}
        unbuilt = {
            n: str(each.version)
            for n, each in releases.items()
            if each and not each.has_wheel_for(python.version)
        }
        if not unbuilt or self.bench.choices.sandbox:
            return ()
        for tools in ((), *_OLDER_BUILD_TOOLS):
            with suppress(Unavailable), scratch_folder() as folder:
                installer = self.bench.toolchains[index.sources].installer
                installer.build_afresh(Lock(python, unbuilt, build_constraints=tools), folder, {})
                return tools
        self.oracle.notes.add(f"{listed(list(unbuilt), 'or')} may build only with the tools of its own day.")
        return ()

    def _command(
        self, final: Result, chosen: Sequence[str], removed: Sequence[str], tools: Sequence[str]
    ) -> str:
        before, program = self._before(), self.oracle.subject.program
        assert final.lock
        everything = tuple(self.oracle.baselines.reporter.requirements)
        base = Baseline(everything, before.python, None, before)
        steps = offer(Inquiry(self.oracle, base), final, chosen).command.split(" && ") if chosen else []
        if tools:
            steps.insert(0, f"printf '%s\\n' {shlex.join(tools)} >> {_CONSTRAINTS}")
            steps[-1] = f"uv {steps[-1].removeprefix('uv ')} --build-constraints {_CONSTRAINTS}"
        if PYTHON in chosen and isinstance(program, Command) and program.projects:
            folders = (os.path.relpath(each.folder, program.folder) for each in program.projects)
            own = [word for each in folders for word in ("-e", each if each.startswith(".") else f"./{each}")]
            steps.append(
                shlex.join(
                    [
                        "uv",
                        "pip",
                        "install",
                        "--python",
                        f".venv-{final.lock.python.minor}",
                        "--no-deps",
                        *own,
                    ]
                )
            )
        elif removed and PYTHON not in chosen:
            steps.append(shlex.join(["pip", "uninstall", "-y", *removed]))
        return " && ".join(steps)


def _remaining(result: Result) -> tuple[Remaining, ...]:
    seen = result.observation
    if tests := [
        Remaining(test or None, publishable(str(chain[0])))
        for test, chain in (failures(seen) if seen else ())
    ]:
        return tuple(tests)
    return () if seen and not seen.failed and result.outcome.is_good else (Remaining(None, why_not(result)),)
