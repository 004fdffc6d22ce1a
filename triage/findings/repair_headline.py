"""The answer of `repair` or `upgrade` in one sentence."""

from triage.findings.phrases import listed
from triage.model.repair import Repair

_MOST_NAMED = 4


def repair_headline(found: Repair) -> str:
    held = [f"{each.package} at {each.version}" for each in found.held]
    holding = listed(held, "and") if 0 < len(held) <= _MOST_NAMED else f"{len(held)} packages"
    failing = len(found.remaining)
    rest = f" {failing} test{'s' * (failing > 1)} failed in every environment." if failing else ""
    if not found.is_finished:
        return f"Stopped early. This is the best environment that has passed so far.{rest}"
    if found.question == "upgrade":
        count = len(found.changes)
        moved = f"{count} package{'s' * (count > 1)} can be upgraded" if count else "Nothing can be upgraded"
        if held:
            return f"{moved}, if you keep {holding}.{rest}" if count else f"{moved}: keep {holding}.{rest}"
        return f"{moved}, and nothing breaks.{rest}" if count else f"There is nothing to upgrade.{rest}"
    if not found.changes:
        return f"{found.subject} passes as it is."
    if held:
        return f"{found.subject} works again if you hold back {holding}.{rest}"
    return f"{found.subject} works again with {listed(list(found.added or found.changes)[:_MOST_NAMED], 'and')}.{rest}"
