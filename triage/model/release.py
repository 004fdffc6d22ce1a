"""One version of a package, as the index lists it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

HEAVY_BYTES = 100 * 10**6
_MUCH_COMPILED = 3 * 10**6
_PYTHONS = [Version(f"3.{minor}.99") for minor in range(6, 20)]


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
        try:
            tags = parse_wheel_filename(self.name)[3]
        except InvalidWheelFilename:
            return False
        return self.accepts(python) and not tags.isdisjoint(_tags_here(python.minor))


@cache
def _tags_here(minor: int) -> frozenset[Tag]:
    version = (3, minor)
    abi = f"cp3{minor}{'m' * (minor < 8)}"
    return frozenset((*cpython_tags(version, [abi]), *compatible_tags(version, f"cp3{minor}")))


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

    def has_wheel_for(self, python: Version) -> bool:
        return any(file.is_wheel_for(python) for file in self.files)

    def as_installed(self, python: Version) -> "Release":
        """With only its wheels for this platform, if it has any. A pure wheel beside them may have other files."""
        own = tuple(each for each in self.files if "-none-any" not in each.name and each.is_wheel_for(python))
        return replace(self, files=own or self.files)

    def size_for(self, python: Version) -> int:
        """Of its wheel, or 0 where that is not known."""
        return max((file.size or 0 for file in self.files if file.is_wheel_for(python)), default=0)

    def is_heavy(self, python: Version) -> bool:
        return self.size_for(python) > HEAVY_BYTES

    def takes_long_to_build(self, python: Version) -> bool:
        """It has no wheel for this Python, and those for others show that there is much to compile."""
        return not self.has_wheel_for(python) and self.has_much_compiled

    @property
    def has_much_compiled(self) -> bool:
        built = (each for each in self.files if each.is_wheel and "-none-any" not in each.name)
        return any(
            (each.size or 0) > _MUCH_COMPILED and any(map(each.is_wheel_for, _PYTHONS)) for each in built
        )

    def python_needed(self, python: Version) -> str | None:
        """Its `requires-python`, if that rules this interpreter out."""
        if any(file.accepts(python) for file in self.files):
            return None
        return self.files[0].requires_python if self.files else None


def last_patches(releases: Iterable[Release]) -> list[Release]:
    """Of releases in version order, the last of each minor series."""
    return list({release.series: release for release in releases}.values())


def python_in_use(day: datetime) -> int:
    """The newest minor version that people had. Python 3.8 came in October 2019, and its wheels some months later."""
    return max(8 + (day - timedelta(days=570)).year - 2019, 7)
