"""An error that was found in a text, with those that led to it, and how such an error is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from triage.model.observation import Frame, Raised

TYPE = r"(?:[A-Za-z_]\w{0,60}\.){0,12}(?:<locals>\.)?"
ERROR_NAME = (
    r"[A-Z]\w{0,60}(?:Error|Exception|Exit|Interrupt|Timeout|NotFound|DoesNotExist|Invalid|Denied|Violation|Exceeded)"
    r"|(?:Bad|Invalid|NoSuch|Unsupported)[A-Z]\w{1,60}|Exception|StopIteration|[A-Z]\w{0,30}Removed\w{0,30}"
)
# Where a message that has no quotation marks around it ends.
WRITER_GOES_ON = re.compile(
    r"\. |(?<=['\")]),? (?:when|after|since|while|and|but|which|on|with) (?=[a-z]|I )"
)
_LAUNCHER = re.compile(
    r"ChildFailedError|Process(Raised|Exited)Exception|CalledProcessError|RayTaskError|SignalException"
)
# What the other ranks die of once one of them has failed.
_AFTERMATH = re.compile(
    r"Connection (closed|reset) by peer|NCCL communicator was aborted|^Caught \w+ in |remote process exited"
    r"|Watchdog caught collective|Socket Timeout|has been shut down|failed to recv, got 0 bytes"
)


@dataclass
class Chain:
    position: int
    links: list[Raised] = field(default_factory=list)
    """Last exception first."""
    in_prose: bool = False
    is_ignored: bool = False
    """Python printed it and went on, as it does for a failing `__del__`."""
    starts_in_package: bool = False
    """A traceback starts where it was caught, so a package may only have logged this one."""

    @property
    def is_secondary(self) -> bool:
        last = self.links[0]
        return self.is_ignored or bool(_LAUNCHER.search(last.exception) or _AFTERMATH.search(last.message))

    @property
    def ended_the_program(self) -> bool:
        last = self.links[0]
        is_uncaught = bool(last.frames) and last.frames[0].function == "<module>"
        return (
            is_uncaught
            and not self.is_secondary
            and last.exception not in ("KeyboardInterrupt", "SystemExit")
        )


def as_raised(kind: str, message: str, frames: Sequence[Frame] = ()) -> Raised:
    # Text that lost its line breaks has the next sentence stuck to the closing quote.
    message = re.sub(r"(?<=\w')[A-Z][a-z]+ .*", "", message) if message.count("'") % 2 == 0 else message
    return Raised(kind.rpartition(".")[2], message.strip(), ancestry=(kind,), frames=tuple(frames))
