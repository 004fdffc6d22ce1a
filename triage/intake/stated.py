"""What a text says about one version of one package."""

import re
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from triage.model.names import distribution

NAME = r"[A-Za-z][\w.-]{0,60}"
VERSION = (
    r"\d{1,8}(?:\.\d{1,14}){1,5}(?:\.?(?:a|b|rc)\d{1,4})?(?:[.-]?post\d{1,9})?(?:[.-]?dev\d{0,14})?"
    r"(?:\+[A-Za-z\d]+(?:(?:[._]|-(?![cp][py]\d))[A-Za-z\d]+){0,9})?"
)
ANY_VERSION = rf"(?:{VERSION}|\d{{1,14}}(?:\.post\d+)?)"
UNIT = r" ?(?:s|ms|secs?|seconds?|minutes?|hours?|[TGMK]i?B|[GM]Hz|x|times)\b"
GIT_URL = r"git\+[a-z]+://[^\s\"'`<>)]{1,300}"


class Authority(IntEnum):
    LOG = auto()
    TITLE = auto()
    PROSE = auto()
    LABEL = auto()
    TOOL = auto()


class Verdict(Enum):
    NONE = auto()
    HAS = auto()
    """The writer has it, or sees the failure on it."""
    GOOD = auto()
    EARLIER = auto()
    """Good if the writer has another version, and otherwise the one that they have."""
    IN_VAIN = auto()
    """Tried as a cure, and it failed too."""
    REMOVED = auto()
    """An installer took it away, whatever was said of it before."""
    HEARSAY = auto()
    """Named without having been run."""


class Stated(NamedTuple):
    package: str
    """Empty where the text leaves it to the reader."""
    version: str
    authority: Authority
    verdict: Verdict = Verdict.NONE
    is_doubtful: bool = False
    """Alone, it may be any number with a label, such as `margin: 0.5`."""
    is_current: bool = False
    """The writer says in so many words that this is the one they have."""
    place: str = ""
    """The writer's name for the machine that has it, where they compare several."""
    named_before: str = ""
    """For a version with no package, the package that the text named last."""


def git_requirement(url: str) -> tuple[str, str]:
    """The package's name, and the address without `#egg=`."""
    url = url.rstrip(".,;:")
    egg = re.search(r"[#&]egg=([\w.-]+)[^&]*&?", url)
    if egg:
        url = f"{url[: egg.start() + 1]}{url[egg.end() :]}".rstrip("#&")
    path = url.partition("://")[2].partition("/")[2].partition("#")[0].partition("@")[0]
    return distribution(egg[1] if egg else path.rstrip("/").rpartition("/")[2].removesuffix(".git")), url
