"""Why a cell is neither good nor bad. Code tests the cause, and people read the reason beside it."""

from enum import StrEnum


class Cause(StrEnum):
    CONFLICT = "conflict"
    """It does not resolve."""
    BUILD = "build"
    """It does not build or install."""
    NO_PYTHON = "no-python"
    NO_GPU = "no-gpu"
    NO_NETWORK = "no-network"
    OVER_LIMIT = "over-limit"
    INTERRUPTED = "interrupted"
    """A signal from outside ended it."""
    CUT_SHORT = "cut-short"
    """It exited with 0 before its end, or went on after printing the very error."""
    TIMED_OUT = "timed-out"
    DID_NOT_START = "did-not-start"
    DOES_NOT_APPLY = "does-not-apply"
    """The release is older than the feature."""
    IN_BETWEEN = "in-between"
    """It costs neither about what the bad releases do nor clearly less."""
    FAILED = "failed"
    """It ran, and failed without showing the symptom."""


class Unavailable(Exception):
    """A cell cannot be resolved or built, or this machine lacks what it needs."""

    def __init__(self, cause: Cause, reason: str, detail: str = "") -> None:
        super().__init__(cause, reason, detail)
        self.cause = Cause(cause)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return self.reason
