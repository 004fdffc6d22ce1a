"""From everything that a report states, the versions that its writer has, those that work, and those tried in vain."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from packaging.version import Version

from triage.intake.stated import Authority, Stated, Verdict
from triage.model.environment import as_version
from triage.model.pins import PYTHON

_ZERO = Version("0")
_MOST_UNNAMED = 50
_NEIGHBOURING_RELEASES = 3
_MOST_FOR_ONE_PACKAGE = 200


@dataclass
class Versions:
    installed: dict[str, str] = field(default_factory=dict)
    known_good: dict[str, str] = field(default_factory=dict)
    also_failing: dict[str, tuple[str, ...]] = field(default_factory=dict)


def settle(
    stated: Sequence[Stated], subjects: Sequence[Sequence[str]], *, nothing_helped: bool, once_worked: bool
) -> Versions:
    """`subjects` are groups of the packages that the report may be about, the likeliest group first."""
    by_package: defaultdict[str, list[Stated]] = defaultdict(list)
    for each in stated:
        if each.package != PYTHON or each.version.startswith(("2.", "3.")):
            by_package[each.package].append(each)
    unnamed = by_package.pop("", [])[:_MOST_UNNAMED]
    numbered = {name for name, said in by_package.items() if any(as_version(each.version) for each in said)}
    versionless = ([name for name in group if name not in numbered] for group in subjects)
    candidates = next(filter(None, versionless), [])
    # The last group is whatever any sentence names.
    meant = {name for group in subjects[:-1] for name in group}
    for each in unnamed:
        if package := _owner(each, by_package, meant, candidates[0] if len(candidates) == 1 else ""):
            by_package[package].append(each)
    versions = Versions()
    for package, statements in by_package.items():
        standing = _after_installers(
            statements[:_MOST_FOR_ONE_PACKAGE], once_worked=once_worked and not nothing_helped
        )
        _settle(package, standing, versions, may_guess=not nothing_helped)
    return versions


def _owner(unnamed: Stated, by_package: dict[str, list[Stated]], meant: Collection[str], subject: str) -> str:
    """The package of a version that is given with no name. `subject` is the one that the report is about."""
    if unnamed.version.isalpha() and unnamed.authority <= Authority.PROSE:
        # A branch has no number to go by, so it counts only where there is one package that it can be of.
        packages = set(by_package) - {PYTHON}
        return packages.pop() if len(packages) == 1 else ""
    nearest = _nearest(unnamed, by_package, meant) or ""
    named = unnamed.named_before
    if named and named not in by_package and not _is_close(unnamed, by_package.get(nearest, [])):
        return named
    return nearest or (subject if _is_telling(unnamed) and not unnamed.is_doubtful else "")


def _after_installers(stated: list[Stated], *, once_worked: bool) -> list[Stated]:
    """What was uninstalled is no longer had. It worked only if the writer says that things once did."""
    kept: list[Stated] = []
    for each in stated:
        is_replaced = each.verdict is Verdict.EARLIER and each.authority is Authority.TOOL
        if is_replaced or each.verdict is Verdict.REMOVED:
            kept = [old for old in kept if (old.version, old.verdict) != (each.version, Verdict.NONE)]
        if each.verdict is not Verdict.REMOVED and (once_worked or not is_replaced):
            kept.append(each)
    return kept


def _is_close(unnamed: Stated, others: list[Stated]) -> bool:
    version = _ordered(unnamed.version)
    return any(_distance(version, _ordered(each.version)) <= _NEIGHBOURING_RELEASES for each in others[:3])


def _is_telling(stated: Stated) -> bool:
    return stated.authority >= Authority.LABEL or stated.verdict is not Verdict.NONE


def _nearest(unnamed: Stated, by_package: dict[str, list[Stated]], meant: Collection[str]) -> str | None:
    """A version with no name is of the package whose stated version it is closest to."""
    version = as_version(unnamed.version)
    if not version or (unnamed.is_doubtful and unnamed.verdict in (Verdict.NONE, Verdict.HAS)):
        return None
    # A form's "Version" is that of the tracker's own project, and another package's is close only by chance.
    is_forms = unnamed.authority >= Authority.LABEL and unnamed.verdict is Verdict.NONE
    furthest = 0.001 if is_forms else 6 if unnamed.is_doubtful else 40
    distances = [
        # A package that is only one of a tool's long list is seldom the one that is meant.
        (distance + 3 * (each.authority is Authority.TOOL and distance > 0), package)
        for package, statements in by_package.items()
        for each in statements[:3]
        if (other := as_version(each.version)) and (distance := _distance(version, other)) < furthest
        if version.major == other.major
        or (package != PYTHON and (each.authority is not Authority.TOOL or package in meant))
    ]
    return min(distances)[1] if distances else None


def _distance(one: Version, other: Version) -> float:
    if one.major != other.major:
        return 20 * abs(one.major - other.major) + max(one, other).minor
    return abs(one.minor - other.minor) or abs(one.micro - other.micro) / 100


def _is_same(one: str, other: str) -> bool:
    """Also where one is only less precise."""
    short, long = sorted((one, other), key=len)
    return bool(re.match(rf"{re.escape(short)}($|[.+])", long))


def _settle(package: str, stated: list[Stated], into: Versions, *, may_guess: bool) -> None:
    """With `may_guess`, an older version that is named with no word of failure is taken to work."""

    def said(*verdicts: Verdict) -> list[Stated]:
        return [each for each in stated if each.verdict in verdicts]

    had = said(Verdict.HAS, Verdict.NONE) or said(Verdict.IN_VAIN) or said(Verdict.EARLIER)
    own = _installed(had, may_guess=may_guess) if had else None
    failing = [each.version for each in said(Verdict.HAS, Verdict.IN_VAIN)]
    working = [each.version for each in said(Verdict.GOOD, Verdict.EARLIER)]
    if own and may_guess and not working:
        named = (
            each.version
            for each in said(Verdict.NONE)
            if each.authority in (Authority.PROSE, Authority.LABEL)
        )
        older = [each for each in named if each not in failing and _ZERO < _ordered(each) < _ordered(own)]
        working = sorted(older, key=_ordered)[:1]
    if own:
        into.installed[package] = own
        if others := [
            each for each in dict.fromkeys(failing) if not _is_same(each, own) and each not in working
        ]:
            into.also_failing[package] = tuple(others)
    in_vain = [each.version for each in said(Verdict.IN_VAIN)]
    if working := [each for each in working if each not in in_vain and not (own and _is_same(each, own))]:
        into.known_good[package] = max(working, key=_ordered)


def _ordered(version: str) -> Version:
    return as_version(version) or _ZERO


def _installed(had: list[Stated], *, may_guess: bool) -> str:
    """The first statement of the highest authority, made more precise by any other."""
    best = max(
        had,
        key=lambda each: (
            each.authority,
            each.version[0].isdigit(),
            each.is_current,
            each.verdict is Verdict.HAS,
        ),
    )
    if (
        may_guess
        and best.authority is Authority.PROSE
        and best.verdict is Verdict.NONE
        and not best.is_current
    ):
        # People report a bug from the newer side.
        best = max(
            (each for each in had if each.authority is Authority.PROSE),
            key=lambda each: _ordered(each.version),
        )
    if best.version in ("main", "master", "latest"):
        return next((each.version for each in had if each.version.startswith("git+")), best.version)
    precise = (each.version for each in had if each.version.startswith(best.version))
    return max((each for each in precise if _is_same(each, best.version)), key=len)
