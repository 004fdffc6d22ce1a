"""Requirements that do not install as the symptom: a build that fails, or versions that rule each other out."""

import re

from triage.model.observation import Observation, Outcome
from triage.model.symptom import NotInstalled, gist
from triage.symptoms.protocol import CannotLearn, Judgement, Reported


def learn(reported: Reported) -> list[NotInstalled]:
    run, pattern = reported.run, reported.sought.message
    if not run.failed:
        raise CannotLearn("the requirements install")
    if pattern and not re.search(pattern, run.log):
        raise CannotLearn(f"nothing in the installation's error matches /{pattern}/")
    error = run.readings.build_error
    return [NotInstalled(tuple(run.readings.not_installed), error and gist("", error), pattern)]


def judge(symptom: NotInstalled, observation: Observation) -> Judgement:
    if not observation.failed:
        return Judgement(Outcome.PASS)
    error, packages = observation.readings.build_error, set(observation.readings.not_installed)
    if symptom.pattern:
        is_same = bool(re.search(symptom.pattern, observation.log))
    elif error is None:
        # The chain from one package to the other may be longer or shorter in another release.
        is_same = symptom.gist is None and (
            packages <= {*symptom.packages} or packages >= {*symptom.packages}
        )
    else:
        is_same = packages == {*symptom.packages} and gist("", error) == symptom.gist
    return Judgement(Outcome.BUG if is_same else Outcome.OTHER, observation.errors[0])
