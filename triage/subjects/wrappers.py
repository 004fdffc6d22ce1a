"""Finding the command inside a wrapper, such as `pytest` in `uv run pytest`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement

from triage.model.errors import BadInput

_WRAPPERS = ("uv", "poetry", "pdm", "pipenv", "hatch")
_WITH_ENVIRONMENTS_OF_THEIR_OWN = ("tox", "nox", "uvx", "pipx", "pre-commit", *_WRAPPERS)


@dataclass(frozen=True)
class Unwrapped:
    """A command, and what its wrappers say about how it runs."""

    words: Sequence[str]
    start: Path
    """The folder in which it runs."""
    variables: Mapping[str, str] = field(default_factory=dict)
    env: Path | None = None
    python: str | None = None
    requirements: tuple[Requirement, ...] = ()
    """What is installed over the environment."""


def unwrap(words: Sequence[str], start: Path, env: Path | None) -> Unwrapped:
    """`env` is the environment that the user named, which wins over a wrapper's."""
    if words[0] in _WRAPPERS and words[1:2] == ["run"] and words[2:] and not words[2].startswith("-"):
        words = ["python", *words[2:]] if words[2].endswith(".py") else words[2:]
    if words[0] in _WITH_ENVIRONMENTS_OF_THEIR_OWN:
        raise BadInput(
            f"{words[0]} would make an environment of its own. Give the command that it runs, and that environment, "
            "as in: triage bisect --env .tox/py311 -- pytest"
        )
    return Unwrapped(words, start, env=env)
