"""Reports that compare machines list the versions of each, and say elsewhere on which of them it fails."""

import re
from collections.abc import Sequence

from triage.intake.prose import verdict_on
from triage.intake.stated import Stated, Verdict
from triage.model.names import is_place

_MOST_PLACES = 8


def places_in(words: str) -> list[str]:
    """Every report has an "Environment", so that word tells no machine from another."""
    return [
        word for word in re.findall("[a-z]+", words.lower()) if is_place(word) and not word.startswith("env")
    ]


def judged_by_place(stated: list[Stated], sentences: Sequence[str]) -> list[Stated]:
    """Versions take the verdict of their machine. Of two machines, one works and the other does not."""
    places = list(dict.fromkeys(each.place for each in stated if each.place))[:_MOST_PLACES]
    verdicts = {place: _verdict(place, sentences) for place in places}
    said = set(verdicts.values()) - {Verdict.NONE}
    if len(places) == 2 and len(said) == 1:
        other = Verdict.HAS if Verdict.GOOD in said else Verdict.GOOD
        verdicts |= {place: other for place in places if verdicts[place] is Verdict.NONE}
    if len(places) < 2 or Verdict.HAS not in verdicts.values():
        return stated
    return [
        each._replace(verdict=verdicts.get(each.place, Verdict.NONE))
        if each.verdict is Verdict.NONE
        else each
        for each in stated
    ]


def _verdict(place: str, sentences: Sequence[str]) -> Verdict:
    """A table's "Dev laptop" is only "my laptop" in a sentence."""
    verdicts = (verdict_on(name, sentences) for name in [place, *places_in(place)[:2]])
    return next((each for each in verdicts if each is not Verdict.NONE), Verdict.NONE)
