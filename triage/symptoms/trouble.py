"""Failures that are the machine's or an outside service's, and so say nothing about a release."""

import errno
import re
from collections.abc import Sequence

from triage.model.cause import Cause, Unavailable
from triage.model.observation import Observation, Raised
from triage.model.symptom import DeclaredSymptom
from triage.symptoms.error import find

_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "KeyboardInterrupt")
_GENERAL = ("Exception", "RuntimeError", "OSError", "ValueError", "AssertionError", "ImportError")
_LIMITS = (errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EDQUOT, errno.ENOSPC)
_LIMIT_WORDS = re.compile(
    r"^(SIGXFSZ|SIGXCPU|MemoryError)\b|can't start new thread|failed to map segment|Too many open files"
    r"|\[Errno (11|35)\] Resource temporarily|can't allocate memory|std::bad_alloc"
)
_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH, errno.EHOSTDOWN, errno.ETIMEDOUT)
_CONNECTION_CLASSES = {
    "builtins.ConnectionRefusedError",
    "builtins.ConnectionResetError",
    "builtins.ConnectionAbortedError",
    "socket.gaierror",
    "socket.timeout",
    "http.client.IncompleteRead",
}
# Clients often raise their own exception, with nothing behind it but these words.
_OUTAGE_WORDS = re.compile(
    r"\b(429|50[234]):? (Client Error|Server Error|Too Many|Bad Gateway|Service Unavail|Gateway Time)"
    r"|\b500 Server Error.* for url|Connection (refused|reset by peer)|All connection attempts failed"
    r"|Name or service not known|Temporary failure in name resolution|We couldn't connect to"
    r"|^(ConnectTimeout|ReadTimeout|ProxyError)\w*\b|^TimeoutError: timed out$"
)
_NO_CARD = re.compile(
    r"driver version is insufficient|not compiled with CUDA|Found no NVIDIA driver|No CUDA GPUs are available"
    r"|libcuda\.so\S*: cannot open|can only be used (on|with) a GPU"
)
_CARD_OR_TOOLS = re.compile(
    rf"{_NO_CARD.pattern}|no kernel image is available|driver on your system is too old|unsupported toolchain"
    r"|forward compatibility was attempted|CUDA_HOME (does not exist|environment variable is not set)"
    r"|Installed CUDA version \S+ does not match|The detected CUDA version .{0,20} mismatches"
    r"|Ninja is required|Unsupported gpu architecture|unsupported GNU version|No such file or directory: '\S*nvcc'"
)


def trouble_in(observation: Observation, declared: DeclaredSymptom | None) -> Unavailable | None:
    """What spoiled the whole run. A user who declares that very error as the symptom is believed."""
    errors = [each for each in observation.errors if each.test is None]
    if declared and (declared.message or declared.exception not in _GENERAL) and find(declared, errors):
        return None
    if wants_a_gpu(observation):
        return None
    if observation.key.device == "cuda" and observation.exit_status and not observation.errors:
        errors = [Raised("", observation.log)]
    return trouble_of(errors)


def wants_a_gpu(observation: Observation) -> bool:
    """A run that is given no card finds none on any machine, so that is a fact and is kept."""
    errors = [each for each in observation.errors[:1] if each.test is None]
    return observation.key.device == "cpu" and any(_NO_CARD.search(each.message) for each in errors)


def trouble_of(chain: Sequence[Raised]) -> Unavailable | None:
    for number, error in enumerate(chain):
        # An error that was only being handled, such as a refusal that led to a fallback, is past.
        if number and error.relation == "context" and not _is_wrapper(chain[0]):
            return None
        words = str(error)
        if error.exception in _OUTSIDE_SIGNALS:
            return Unavailable(Cause.INTERRUPTED, f"was ended from outside, by {error.exception}")
        if error.errno in _LIMITS or _LIMIT_WORDS.search(words):
            return Unavailable(Cause.OVER_LIMIT, f"met a limit of this machine ({words[:200]})")
        if found := _CARD_OR_TOOLS.search(words):
            return Unavailable(Cause.NO_GPU, f"needs a GPU and CUDA tools that suit it ({found[0]})")
        is_outage = error.errno in _NO_ROUTE or not _CONNECTION_CLASSES.isdisjoint(error.ancestry)
        if is_outage or _OUTAGE_WORDS.search(words):
            return Unavailable(
                Cause.NO_NETWORK, f"needs a network service that did not answer ({words[:200]})"
            )
    return None


def _is_wrapper(error: Raised) -> bool:
    return "builtins.OSError" in error.ancestry or bool(
        re.search("Connect|Operational|Retry", error.exception)
    )
