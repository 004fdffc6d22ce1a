"""What people add after a listed version, as in `numpy: 2.0.1 (1.26.4 is fine)`."""

import re
from collections.abc import Collection

from triage.intake.owners import is_known
from triage.intake.prose import read_prose
from triage.intake.stated import VERSION, Stated, Verdict
from triage.intake.verdicts import is_current_one, outcome

# The description that poetry prints after a version starts with none of these.
_REMARK = re.compile(r"[`*\"']* *(?:[,(#]|[-–—] |<-+|(?=(?:with|and|but) ))(.{1,300})")
_CLAUSE = re.compile(r"[,;()]|\bbut\b")


def own_outcome(remark: str) -> Verdict:
    """From the clause that names another version onwards, the remark is about that one."""
    before, *rest = re.split(VERSION, remark, maxsplit=1)
    if not rest or re.match(r" *(and|or|&) ", remark):
        return outcome(remark)
    return outcome(",".join(_CLAUSE.split(before)[:-1]))


def with_remark(stated: Stated, text: str, in_context: Collection[str]) -> list[Stated]:
    """`stated` was read from `text`. Adds the versions that the rest of the text names."""
    after = text.partition(stated.version)[2]
    stated = stated._replace(is_current=is_current_one("", after))
    found = _REMARK.match(after)
    if not found or not re.search(VERSION, found[1]):
        return [stated]
    remark = found[1].replace("(", ", ").replace(")", "")
    told = read_prose(f"{stated.package} {stated.version} ({remark})", in_context)
    same = [
        each._replace(package=stated.package)
        for each in told
        if each.package in (stated.package, "") and each.version != stated.version
        if each.verdict is not Verdict.NONE and not each.is_doubtful
    ]
    # A comment on a pin names other packages to say what the pin is for.
    others = [
        each
        for each in told
        if each.package != stated.package and is_known(each.package, in_context) and "#" not in after
    ]
    return [stated, *same, *others]
