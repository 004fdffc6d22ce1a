"""One version of a package, as the index lists it."""

from dataclasses import dataclass
from datetime import datetime

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version


@dataclass(frozen=True)
class ReleaseFile:
    name: str
    url: str
    size: int | None = None
    requires_python: str | None = None

    @property
    def is_wheel(self) -> bool:
        return self.name.endswith(".whl")

    def accepts(self, python: Version) -> bool:
        """Like uv, this ignores upper bounds, which are mostly guesses about the future."""
        try:
            clauses = SpecifierSet(self.requires_python or "")
        except InvalidSpecifier:
            return True
        return all(clause.contains(python) for clause in clauses if clause.operator in (">", ">="))

    def is_wheel_for(self, python: Version) -> bool:
        if not self.is_wheel or self.name.count("-") < 4:
            return False
        interpreters, abi, _ = self.name.split("-")[-3:]
        wanted = {"py3", f"py3{python.minor}", f"cp3{python.minor}"}
        if abi == "abi3":
            wanted |= {f"cp3{minor}" for minor in range(python.minor)}
        return self.accepts(python) and not wanted.isdisjoint(interpreters.split("."))


@dataclass(frozen=True)
class Release:
    version: Version
    uploaded: datetime | None = None
    """When its first file arrived. Wheels are sometimes added years later."""
    yanked: bool = False
    files: tuple[ReleaseFile, ...] = ()

    @property
    def series(self) -> tuple[int, int, int]:
        return self.version.epoch, self.version.major, self.version.minor

    @property
    def is_stable(self) -> bool:
        return not (self.yanked or self.version.is_prerelease)

    def python_needed(self, python: Version) -> str | None:
        """Its `requires-python`, if that rules this interpreter out."""
        if any(file.accepts(python) for file in self.files):
            return None
        return self.files[0].requires_python if self.files else None
