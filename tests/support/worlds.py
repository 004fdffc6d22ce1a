"""Made-up worlds of packages, whose truth is known: which locks resolve, and what each does when it is run."""

import random
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from packaging.version import Version

Versions = Mapping[str, str]


@dataclass(frozen=True)
class World:
    """A release's state is `o`, `x` (has its part of the bug), `-` (fails otherwise), `u` (does not resolve),
    `t` (ends the process early with 0) or `l` (logs the bug's error and goes on)."""

    seed: int
    states: dict[str, dict[str, str]]
    needs: dict[tuple[str, str], tuple[str, str, str]]
    """A release's dependency, with the lowest and highest release of it that it takes."""
    culprits: tuple[str, ...]
    """The bug shows where each of them is in state `x`."""
    reporter: dict[str, str]
    is_scenario: bool
    failure_rate: float
    is_marked_flaky: bool
    trouble_rate: float
    killed_after: int | None
    """The number of runs after which triage itself is killed, and asked again."""
    yanked: frozenset[tuple[str, str]] = frozenset()
    second_bug: str = ""
    """Where the two culprits need not meet: the state that the second gives by itself, `x` or `-`."""
    seconds: float = 0.1
    private: str = ""
    """A package that comes from the user's own index. The public one has a stranger's of that name."""
    unpublished: frozenset[tuple[str, str]] = frozenset()
    """Releases that have not come out yet."""
    pythons: Mapping[str, str] = field(default_factory=lambda: {"3.11.0": "x"})
    """Those at hand, the reporter's last. The bug shows only on one in state `x`."""

    def truth(self, versions: Versions) -> str:
        states = {name: self.states[name][version] for name, version in versions.items()}
        if spoiled := next((state for state in "u-t" if state in states.values()), None):
            return spoiled
        has_its_part = [states[name] == "x" for name in self.culprits]
        if all(has_its_part) or (self.second_bug and has_its_part[0]):
            return "x"
        if self.second_bug and has_its_part[1]:
            return self.second_bug
        return "l" if "l" in states.values() else "o"

    def has_a_bug(self, versions: Versions) -> bool:
        """The first one, whatever else may hide it."""
        has_its_part = [self.states[name][versions[name]] == "x" for name in self.culprits]
        return (
            any(has_its_part)
            if self.second_bug == "x"
            else has_its_part[0]
            if self.second_bug
            else all(has_its_part)
        )

    def resolves(self, versions: Versions, forced: Collection[str] = ()) -> bool:
        for name, version in versions.items():
            other, low, high = self.needs.get((name, version), ("", "", ""))
            if other in versions.keys() - forced and not Version(low) <= Version(versions[other]) <= Version(
                high
            ):
                return False
        return all(self.states[name][version] != "u" for name, version in versions.items())

    def working_environment(self) -> dict[str, str] | None:
        """One to give to `blame` as the good one."""
        return next((each for each in self.environments() if self.truth(each) == "o"), None)

    def environments(self) -> list[dict[str, str]]:
        """Some that resolve, drawn at random."""
        chance = random.Random(self.seed)
        drawn = ({name: chance.choice(list(each)) for name, each in self.states.items()} for _ in range(50))
        return list(filter(self.resolves, drawn))

    def earlier(self) -> "World":
        """Before each package's last few releases came out, and before any was yanked."""
        chance, unpublished = random.Random(self.seed), set()
        for name, states in self.states.items():
            later = list(states)[list(states).index(self.reporter[name]) + 1 :]
            unpublished |= {(name, version) for version in later[chance.randint(0, len(later)) :]}
        return replace(self, unpublished=frozenset(unpublished), yanked=frozenset())

    def has_a_cure(self) -> bool:
        """Whether moving one package, with the rest held, gets rid of the bug."""
        moved = ({**self.reporter, name: version} for name in self.culprits for version in self.states[name])
        usable = (each for each in moved if self.yanked.isdisjoint(each.items() - self.reporter.items()))
        return any(self.resolves(each) and self.truth(each) == "o" for each in usable)


def plant_world(seed: int) -> World:
    chance = random.Random(seed)
    while True:
        names = ["lib", "addon", "hub"][: chance.choice((1, 2, 2, 3))]
        culprits = tuple(chance.sample(names, 2 if names[1:] and chance.random() < 0.25 else 1))
        states = {name: _history(chance, name in culprits) for name in names}
        needs = {}
        for name, other in pairwise(names):
            needs |= _constraints(chance, name, list(states[name]), other, list(states[other]))
        is_flaky = chance.random() < 0.15
        world = World(
            seed,
            states,
            needs,
            culprits,
            {name: chance.choice(list(states[name])) for name in names},
            is_scenario=chance.random() < 0.7,
            failure_rate=chance.uniform(0.3, 0.9) if is_flaky else 1.0,
            is_marked_flaky=is_flaky and chance.random() < 0.5,
            trouble_rate=chance.choice((0, 0, 0.03, 0.15)),
            killed_after=chance.randint(1, 15) if chance.random() < 0.2 else None,
        )
        if world.resolves(world.reporter) and world.truth(world.reporter) == "x":
            return _with_complications(world, chance)


def _with_complications(world: World, chance: random.Random) -> World:
    releases = [(name, version) for name, states in world.states.items() for version in states]
    share = chance.choice((0, 0.2))
    return replace(
        world,
        yanked=frozenset(each for each in releases if chance.random() < share),
        second_bug=chance.choice(("", "x", "-")) if world.culprits[1:] else "",
        seconds=chance.choice((0.1, 0.1, 20)),
        private=chance.choice(list(world.states)) if chance.random() < 0.2 else "",
    )


def _history(chance: random.Random, is_culprit: bool) -> dict[str, str]:
    letters = ["o"] * chance.randint(3, 30)

    def paint(letter: str, longest: int) -> None:
        start = chance.randrange(len(letters))
        stop = min(start + chance.randint(1, longest), len(letters))
        letters[start:stop] = letter * (stop - start)

    if is_culprit and chance.random() < 0.08:
        letters = ["x"] * len(letters)
    for _ in range(chance.choice((1, 1, 2, 3)) * is_culprit):
        paint("x", len(letters) // 2 + 1)
    for _ in range(chance.choice((0, 0, 1, 2))):
        paint(chance.choice("--utl"), 3)
    versions, minor, patch = [], 0, 0
    for _ in letters:
        versions.append(f"1.{minor}.{patch}")
        minor, patch = (minor + 1, 0) if chance.random() < 0.5 else (minor, patch + 1)
    return dict(zip(versions, letters, strict=True))


def _constraints(
    chance: random.Random, name: str, releases: list[str], other: str, theirs: list[str]
) -> dict[tuple[str, str], tuple[str, str, str]]:
    """Each of a few eras of the one package takes a band of the other's releases."""
    eras, slack = chance.choice((1, 1, 2, 4)), chance.choice((0, 0, 2))
    bands = {}
    for position, release in enumerate(releases):
        era = position * eras // len(releases)
        low = max(era * len(theirs) // eras - slack, 0)
        high = min(max((era + 1) * len(theirs) // eras - 1, low) + slack, len(theirs) - 1)
        bands[name, release] = other, theirs[low], theirs[high]
    return bands
