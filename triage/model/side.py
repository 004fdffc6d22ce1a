"""What `--good` and `--bad` can name."""

from dataclasses import dataclass
from datetime import datetime

from packaging.version import Version

from triage.model.environment import Environment


@dataclass(frozen=True)
class AtRelease:
    version: Version
    package: str | None = None


@dataclass(frozen=True)
class AtBranch:
    """Or a tag, or a commit, of a dependency's repository."""

    reference: str
    package: str | None = None
    address: str | None = None


Side = AtRelease | AtBranch | Environment | datetime
