"""Which of a project's extras and groups a run needs, beyond those that its tool installs by default."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

FOR_TESTS = re.compile(r"(requirements[-_/])?(dev|develop|development|tests?|testing)([-_]requirements)?")


@dataclass(frozen=True)
class Wanted:
    tests: bool = False
    packages: frozenset[str] = frozenset()
    """The program that is run, and what a script imports."""
    member: Path | None = None
    """The project that is meant, where one lock serves a whole workspace."""

    def among(self, parts: Mapping[str, Collection[str]], usual: Collection[str]) -> list[str]:
        """`parts` has each optional extra's or group's packages, and `usual` those that are installed anyway."""
        chosen = [name for name in parts if self.tests and FOR_TESTS.fullmatch(name)]
        missing = self.packages.difference(usual, *(parts[name] for name in chosen))
        for name, packages in parts.items():
            if not missing.isdisjoint(packages):
                chosen.append(name)
                missing = missing.difference(packages)
        return chosen
