"""A lock's result for one scenario: from the store where it is there, and otherwise from a probe."""

import re
import threading
from dataclasses import replace

from triage.engine.workbench import Workbench
from triage.model.errors import MachineFault
from triage.model.files import digest
from triage.model.lock import Lock, Unavailable
from triage.model.observation import Observation, Outcome, ProbeKey, Result
from triage.model.scenario import Scenario
from triage.model.symptom import Symptom
from triage.probe.outcomes import classify
from triage.probe.runner import Job
from triage.releases.index import Index

# A script that checks a result itself leaves no traceback in the library, so its calls are traced.
_CHECKS_ITSELF = re.compile(r"\b(assert|raise|exit)")
# Tracing slows a script and holds on to frames, so it is kept from those that could notice.
_SENSITIVE = re.compile(
    r"\b(time|timeit|\w*trace\w*|gc|weakref|threading|asyncio|resource|\w*[rR]ecursion\w*)\b"
)
_LARGE_DOWNLOAD = 50 * 10**6


class TooManyProbes(MachineFault):
    pass


class Prober:
    def __init__(self, bench: Workbench, scenario: Scenario, index: Index) -> None:
        self.symptom: Symptom | None = scenario.symptom
        self.probes = 0
        self.device = self._choose_device(bench, scenario)
        self._bench = bench
        self._scenario = scenario
        self._index = index
        self._begun = 0
        self._announced: set[str] = set()
        self._counting = threading.Lock()

    @staticmethod
    def _choose_device(bench: Workbench, scenario: Scenario) -> str:
        if bench.choices.device != "auto":
            return bench.choices.device
        wanted = scenario.options
        return "cuda" if wanted.gpu != "no" and bench.executor.gpus >= wanted.gpus else "cpu"

    def known(self, lock: Lock, workaround: str = "") -> Result | None:
        """What the store holds. A GPU's result outranks a CPU's, wherever it was run."""
        on_cpu, on_gpu = (self._stored(self._key(lock, device, workaround)) for device in ("cpu", "cuda"))
        if on_gpu and self._bench.choices.device != "cpu":
            return replace(on_gpu, cpu_outcome=on_cpu.outcome if on_cpu else None)
        return on_cpu if self.device == "cpu" else None

    def result(
        self, lock: Lock, label: str, workaround: str = "", *, again: bool = False, trace: bool = False
    ) -> Result:
        if not again and (known := self.known(lock, workaround)):
            return known
        key = self._key(lock, self.device, workaround)
        # Whoever else wants this probe, in any process, waits here and then finds it stored.
        name = digest(key.code, lock.digest, key.device, workaround)[:4]
        with self._bench.supervisor.holding(self._bench.settings.cache / "probing" / f"{name}.lock"):
            if not again and (known := self.known(lock, workaround)):
                return known
            try:
                with self._bench.progress.working(label):
                    fresh = self._classify(self._probe(key, trace))
            except Unavailable as failure:
                return self.unavailable(label, failure, lock)
        # Until the symptom has been learned, the bug would be shown as another failure.
        if self.symptom or fresh.outcome is not Outcome.OTHER or not trace:
            self._bench.progress.probed(label, fresh)
        return self.known(lock, workaround) or fresh

    def unavailable(self, label: str, failure: Unavailable, lock: Lock | None = None) -> Result:
        result = Result(Outcome.UNAVAILABLE, lock, cause=failure.cause)
        self._bench.progress.probed(label, result)
        return result

    def last(self, lock: Lock, workaround: str = "") -> Result | None:
        """The newest run alone."""
        observations = self._bench.observations.of(self._key(lock, self.device, workaround))
        return self._classify(observations[-1]) if observations else None

    def first_failure(self, lock: Lock) -> Observation | None:
        devices = ("cpu",) if self._bench.choices.device == "cpu" else ("cuda", self.device)
        stored = [
            each for device in devices for each in self._bench.observations.of(self._key(lock, device, ""))
        ]
        failed = [each for each in stored if each.exit_status != 0 and not each.reached_kernel]
        return min(failed, key=lambda each: each.exit_status is None, default=None)

    def _key(self, lock: Lock, device: str, workaround: str) -> ProbeKey:
        return ProbeKey(self._scenario.code_digest, lock, self._bench.executor.platform, device, workaround)

    def _classify(self, observation: Observation) -> Result:
        # A workaround usually avoids the GPU's code. If it does reach a kernel, the script says so.
        stand_in = self._scenario.options.gpu == "stand-in" and not observation.key.workaround
        return classify(observation, self.symptom, stand_in=stand_in)

    def _stored(self, key: ProbeKey) -> Result | None:
        limit = self._scenario.options.timeout
        observations = self._bench.observations.of(key)
        results = [
            self._classify(each)
            for each in observations
            if each.exit_status is not None or each.time_limit >= limit
        ]
        if not results:
            return None
        bugs = [result for result in results if result.outcome is Outcome.BUG]
        decisive = [result for result in results if result.outcome.is_decisive]
        # One sighting proves the bug, however many runs missed it.
        return replace((bugs or decisive or results)[0], runs=len(decisive), failures=len(bugs))

    def _probe(self, key: ProbeKey, trace: bool) -> Observation:
        bench, scenario = self._bench, self._scenario
        if scenario.options.gpu == "required" and key.device == "cpu":
            raise Unavailable("needs a GPU")
        with self._counting:
            self._begun += 1
            if self._begun > (bench.choices.most_probes or self._begun):
                raise TooManyProbes(f"The limit of {bench.choices.most_probes} probes was reached.")
            self._announce_downloads(key.lock)
        trace = trace and bool(_CHECKS_ITSELF.search(scenario.code)) and not _SENSITIVE.search(scenario.code)
        job = Job(
            scenario,
            key,
            self._index.sources,
            trace,
            bench.settings.sandbox if bench.is_sandboxed(scenario) else None,
        )
        kept: list[Observation] = []

        def keep(observation: Observation) -> None:
            bench.observations.add(observation)
            kept.append(observation)

        bench.executor.run(job, keep)
        with self._counting:
            self.probes += 1
        return kept[0]

    def _announce_downloads(self, lock: Lock) -> None:
        """For the first probe, and for any that brings a large package."""
        budget, first = self._bench.toolchains.budget, not self._announced
        new = {name for name, version in lock.packages.items() if not budget.is_downloaded(name, version)}
        new = {name for name in new if f"{name} {lock.packages[name]}" not in self._announced}
        self._announced |= {f"{name} {version}" for name, version in lock.packages.items()}
        sizes = {}
        for name in new & self._scenario.dependency_names:
            release = (version := lock.version_of(name)) and self._index.release(name, version)
            files = (
                [file for file in release.files if file.is_wheel_for(lock.python.version)] if release else []
            )
            sizes[name] = max((file.size or 0 for file in files), default=0)
        if new and not self._bench.choices.scheduler and (first or sum(sizes.values()) > _LARGE_DOWNLOAD):
            named = [
                f"{n} {lock.packages[n]}" + (f" ({s / 1e6:,.0f} MB)" if s > 1e6 else "")
                for n, s in sorted(sizes.items())
            ]
            others = len(new) - len(named)
            rest = (
                [f"{others} {'more' if named else 'packages' if others > 1 else 'package'}"] if others else []
            )
            self._bench.progress.note(f"Downloading {', '.join(named + rest)}.")
