"""Which of a subject's stored runs still count."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from triage.model.files import stamp_of
from triage.model.finding import Finding
from triage.model.observation import Observation, Readings
from triage.model.symptom import DeclaredSymptom, LearnedError
from triage.store.observations import Observations
from triage.symptoms.failing_tests import troubled
from triage.symptoms.trouble import trouble_in

# Also of a run that ran out of time, since a busy machine may be why.
_LIFETIME = timedelta(days=1)


@dataclass
class Trust:
    declared: DeclaredSymptom | None
    is_perishable: bool = False
    """Times depend on the machine of the day, and installations on the index of the day."""
    since: datetime | None = None
    """Older runs were overturned by a newer one."""
    began: datetime = field(default_factory=lambda: datetime.now(UTC))

    def counts(self, run: Observation, time_limit: float) -> bool:
        if run.exit_status is None and run.time_limit < time_limit:
            return False
        if run.observed_at >= self.began:
            return True
        return not (
            (self.since and run.observed_at < self.since)
            or ((run.exit_status is None or self.is_perishable) and run.observed_at < self.began - _LIFETIME)
            or any(stamp_of(path) != stamp for path, stamp in run.inputs.items())
            or trouble_in(run, self.declared)
            or (not self.declared and run.readings == Readings() and troubled(run))
        )

    def overturns(self, earlier: Finding, observations: Observations) -> bool:
        """Whether a run made since that finding contradicts one that it rests on. All older runs are then doubted."""
        self.since = earlier.runs_since
        if any(axis.failure_rate for axis in earlier.axes):
            return False
        for newer in observations.since(earlier.code, earlier.derived_at):
            runs = [
                each
                for each in observations.of(newer.key)
                if self.counts(each, 0) and not each.readings.preloaded
            ]
            if newer in runs and contradicts(newer, [r for r in runs if r.observed_at <= earlier.derived_at]):
                self.since = newer.observed_at
                return True
        return False


def contradicts(newer: Observation, older: Sequence[Observation]) -> bool:
    def shown(run: Observation) -> object:
        return run.failed, bool(run.cut_short), [LearnedError.of(each).gist[:60] for each in run.errors[:1]]

    ended = [shown(run) for run in older if run.exit_status is not None]
    return bool(ended) and newer.exit_status is not None and shown(newer) not in ended
