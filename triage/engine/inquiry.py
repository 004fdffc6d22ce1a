"""The work on one scenario: its environments, its probes and its symptom."""

from collections.abc import Callable
from functools import cached_property

from packaging.requirements import Requirement
from packaging.version import Version

from triage.engine.locks import Baseline, Locks
from triage.engine.prober import Prober
from triage.engine.workbench import Workbench
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.lock import Lock, Unavailable
from triage.model.observation import Outcome, Result
from triage.model.pins import Pins, describe_pins
from triage.model.scenario import Scenario
from triage.probe.sandbox import check_sandbox
from triage.probe.symptoms import CannotLearn, learn_symptom
from triage.search.flaky import RUNS_TO_REPRODUCE


class Inquiry:
    def __init__(self, bench: Workbench, scenario: Scenario, *, repeat: bool = False) -> None:
        self.bench = bench
        self.scenario = scenario
        self.is_flaky = repeat or scenario.options.flaky
        self.notes: list[str] = []
        if bench.is_sandboxed(scenario):
            _check_confinable(bench, scenario)
        self.locks = Locks(bench, scenario, self.note)
        self.prober = Prober(bench, scenario, self.locks.index)
        self.sighting: Result | None = None
        """A run that showed the bug, from which the source evidence starts."""
        for key in scenario.uv.model_extra or {}:
            self.note(f"{scenario.header.toml.where('uv', key)}: tool.uv.{key} is not used for probes.")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @cached_property
    def reporter(self) -> Baseline:
        with self.bench.progress.working(f"{self.scenario.name}: resolving"):
            return self.locks.reporter()

    def installed(self, environment: Environment) -> Baseline:
        for note in environment.notes:
            self.note(note)
        return self.locks.installed(environment, self.reporter)

    def checked(self, pins: Pins, option: str) -> dict[str, Version]:
        return {name: self.locks.known_version(name, version, option) for name, version in pins.items()}

    def try_lock(
        self,
        resolve: Callable[[], Lock],
        label: str,
        workaround: str = "",
        *,
        again: bool = False,
        trace: bool = False,
    ) -> Result:
        label = f"{self.scenario.name}: {label}"
        try:
            lock = resolve()
        except Unavailable as failure:
            return self.prober.unavailable(label, failure)
        return self.prober.result(lock, label, workaround, again=again, trace=trace)

    def try_cell(self, base: Baseline, pins: Pins, label: str = "", *, afresh: bool = False) -> Result:
        return self.try_lock(lambda: self.locks.vary(base, pins, afresh=afresh), label or describe_pins(pins))

    def reproduce(self, base: Baseline, pins: Pins, label: str = "as reported") -> Result:
        """Runs an environment that should show the bug, and learns the symptom from it if none is known."""

        def attempt(*, again: bool = False) -> Result:
            return self.try_lock(lambda: self.locks.vary(base, pins), label, again=again, trace=True)

        probes, attempts, result = self.prober.probes, 1, attempt()
        while result.lock:
            if not self.prober.symptom and (failed := self.prober.first_failure(result.lock)):
                try:
                    self.prober.symptom = learn_symptom(failed, self.scenario.code)
                    result = attempt()
                    self.bench.progress.note(
                        f"Learned the symptom of {self.scenario.name}: {self.prober.symptom}"
                    )
                except CannotLearn as why:
                    self.note(f"No symptom could be learned, because {why}.")
                if self.prober.probes > probes:
                    self.bench.progress.probed(f"{self.scenario.name}: {label}", result)
                probes = self.prober.probes
            if not (self.is_flaky and result.outcome.is_good and result.runs < RUNS_TO_REPRODUCE):
                break
            runs, result = result.runs, attempt(again=True)
            if result.runs == runs and (self.prober.symptom or attempts >= RUNS_TO_REPRODUCE):
                break
            attempts += 1
        if result.outcome is Outcome.BUG:
            self.sighting = self.sighting or result
        return result


def _check_confinable(bench: Workbench, scenario: Scenario) -> None:
    uv = scenario.uv
    others = map(
        Requirement,
        (*uv.constraint_dependencies, *uv.override_dependencies, *uv.build_constraint_dependencies),
    )
    for requirement in (*scenario.requirements, *others):
        if requirement.url:
            raise BadInput(
                f"{scenario.where(requirement)}: a sandboxed script cannot install from an address."
            )
    if not bench.choices.scheduler:
        check_sandbox()
