"""uv explains its failures only in prose. This is the one module that reads it, and turns it into values."""

import re
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from triage.model.cause import Cause, Unavailable

_DISK_FULL = re.compile(r"No space left on device|Disk quota exceeded|File too large|os error (28|122)\b")
# uv words an index's refusal and an offline cache miss as "No solution found". Only its hint differs.
_REFUSED = re.compile(
    r"\b(401 Unauthorized|403 Forbidden)|valid authentication credentials|etwork .{0,20}disabled"
)
_NETWORK = re.compile(
    r"Failed to fetch|error sending request|HTTP status|Request failed|network timeout|error decoding response"
)
_UNDATED = re.compile(r"`([^`]+?)-\d[^`]*` is missing an upload date")
_BUILD = re.compile(r"Failed to (?:download and )?build `([^`]+)`")
_BUILD_MACHINE = re.compile(r"Cannot allocate memory|signal: 9|Killed signal terminated")
_BUILD_FAILED = re.compile(
    r"build backend|No solution found|does not appear to be a Python project|metadata|Failed to (extract|parse)"
)
_BUILD_LOG = re.compile(r"\[stdout\]|\[stderr\]")
_BUILD_FOLDER = re.compile(r"""/[^\s"']*/builds-v\d+/[^/\s]+/lib/python[\d.]+/site-packages/""")
_BROKEN_FILE = re.compile(
    r"wheel is invalid|Failed to parse|invalid package format|Invalid zip|does not match the|malformed wheel"
)
_DAMAGED = re.compile(
    r"invalid package format|has invalid metadata|Invalid zip"
    r"|Failed to (extract|read from zip|parse metadata)"
)
_NOT_LISTED = re.compile(
    r"there (?:are no versions|is no version) of `?([\w.-]+)|`?([\w.-]+)`? was not found in the"
)
_NO_WHEEL = re.compile(r"Wheels are required for `([\w.-]+)`")
_NO_WHEEL_OF = re.compile(r"([\w.-]+)==(\d+(?:\.\d+)*)\s+has\s+no\s+usable\s+wheels")
_TOOLS = re.compile(r"^DEBUG Installing build requirements?: (.*)", re.MULTILINE)
_STEP = re.compile(r"[Bb]ecause (.+?),? we can conclude that (.+?)\.(?: |$)")
_LONGEST_REASON = 400
_PIN = re.compile(r"([\w.-]+)==([\w.+!]+)")
_REQUIRED = re.compile(
    r"([A-Za-z][\w.-]*)(?:\[[^\]]*\]|\{[^}]*\})?[=<>!~]=?\d|(?:depends on|versions of) ([\w-]+)"
)


@dataclass(frozen=True)
class UvOutput:
    text: str

    @classmethod
    def of(cls, failure: Unavailable) -> "UvOutput":
        return cls(failure.detail or failure.reason)

    @property
    def _own_words(self) -> str:
        """A build may print anything, words about networks included."""
        return _BUILD_LOG.split(self.text)[0]

    @property
    def _explanation(self) -> str:
        return self.text.partition("No solution found")[2] or self.text

    @property
    def _conflict(self) -> str:
        return " ".join(self._explanation.partition("Because ")[2].split()).partition(", we can conclude")[0]

    @property
    def _reasoning(self) -> str:
        """What uv's argument rests on. Of a long one, the first step and the last."""
        steps = _STEP.findall(" ".join(self._explanation.partition("hint:")[0].split()))
        # A list of the releases that exist only serves to restate a requirement.
        facts = [
            conclusion if fact.startswith("only ") and " depends on " in conclusion else fact
            for fact, conclusion in steps
            if not fact.startswith("you require")
        ] or [self._conflict]
        if len(whole := "; ".join(facts)) <= _LONGEST_REASON or len(facts) == 1:
            return whole[:_LONGEST_REASON]
        return " … ".join(each[: _LONGEST_REASON // 2] for each in (facts[0], facts[-1]))

    @property
    def lines(self) -> list[str]:
        """Without hints."""
        return [line.strip() for line in self.text.partition("hint:")[0].splitlines() if line.strip()]

    @property
    def gist(self) -> str:
        return "\n".join(self.text[max(self.text.find("error:"), 0) :].strip().splitlines()[:12])

    @property
    def log(self) -> str:
        """Without debugging lines, and without the folder of a build, which differs each time."""
        return _BUILD_FOLDER.sub("", re.sub(r"(?m)^DEBUG .*\n", "", self.text))

    @property
    def is_disk_full(self) -> bool:
        return bool(_DISK_FULL.search(self.text))

    @property
    def is_worth_another_try(self) -> bool:
        return bool(_NETWORK.search(self._own_words) and not _REFUSED.search(self._own_words))

    @property
    def fault_of_the_index(self) -> str | None:
        gist = UvOutput(self._own_words).gist
        if _REFUSED.search(self._own_words) or _NETWORK.search(self._own_words):
            return f"The index failed. Finished probes are kept.\n{gist}"
        if "Hash mismatch" in self._own_words:
            return f"The index sent a file that is not the one it lists. Try again later.\n{gist}"
        return None

    @property
    def refusal(self) -> Unavailable | None:
        """Where it is a fact about the packages."""
        own = self._own_words
        if self.failed_build and _BUILD_FAILED.search(own) and not _BUILD_MACHINE.search(self.text):
            reason = ": ".join(filter(None, (f"{self.failed_build} does not build", self.build_error)))
            return Unavailable(Cause.BUILD, reason, self.text)
        if "No solution found" in own:
            reason = ": ".join(filter(None, ("does not resolve", self._reasoning)))
            return Unavailable(Cause.CONFLICT, reason, self.text)
        if _BROKEN_FILE.search(own):
            return Unavailable(
                Cause.BUILD, f"cannot be installed: {own.strip().splitlines()[-1].strip()}", self.text
            )
        return None

    @property
    def met_damaged_download(self) -> bool:
        """As when a server answers with an error page. What uv concluded then may not hold tomorrow."""
        return bool(_DAMAGED.search(self._own_words))

    @property
    def undated(self) -> set[str]:
        """The packages whose files uv passed over, since the index gives no upload times."""
        return {canonicalize_name(name) for name in _UNDATED.findall(self.text)}

    @property
    def unlisted(self) -> set[str]:
        """The packages of which uv found no release, or not the one that it needed."""
        return {canonicalize_name(one or other) for one, other in _NOT_LISTED.findall(self.text)}

    @property
    def at_odds(self) -> list[str]:
        """The packages that rule each other out."""
        named = _REQUIRED.findall(self.text.partition("hint:")[0])
        return sorted({canonicalize_name(one or other) for one, other in named})

    def mentions(self, package: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(package)}(?![\w-])", self._explanation))

    @property
    def is_between_two_pins(self) -> bool:
        """Whether one pinned release itself excludes the other, which no later upload can change."""
        return bool(re.fullmatch(r"\S+==\S+ depends on \S+ and you require \S+==\S+", self._conflict))

    @property
    def lacks_wheels(self) -> bool:
        return bool(
            re.search(r"no (usable )?wheels|Wheels are required", " ".join(self._explanation.split()))
        )

    @property
    def needs_another_python(self) -> bool:
        """Whether it was this interpreter or platform that uv found nothing for, and no package that is at odds."""
        return bool(re.search(r"no (usable )?wheels|(current|requested) Python version", self._conflict))

    @property
    def wheels_wanted(self) -> dict[str, str]:
        """The packages that uv would have had to build, each with the release that was asked for, if one was."""
        asked = {canonicalize_name(name): version for name, version in _NO_WHEEL_OF.findall(self.text)}
        return {name: asked.get(name, "") for name in map(canonicalize_name, _NO_WHEEL.findall(self.text))}

    @property
    def failed_build(self) -> str | None:
        """The requirement that uv could not build. It names no package when that is a folder."""
        if found := _BUILD.search(self.text):
            return found[1]
        return "it" if "build backend returned an error" in self._own_words else None

    @property
    def failed_release(self) -> tuple[str, str]:
        """Its name, and its version if it came from an index."""
        name, _, version = (self.failed_build or "it").partition(" @ ")[0].partition("==")
        return name, version

    @property
    def build_error(self) -> str:
        """The line of the build's log that most likely says why."""
        log = _BUILD_LOG.split(self.text.partition("hint:")[0])[1:]
        lines = [line.strip() for part in log for line in part.splitlines() if line.strip()]
        compilers = [line for line in lines if re.search(r":\d+:.*error|fatal error", line)]
        return (compilers[:1] or lines)[-1][:250] if lines else ""

    @property
    def build_tools(self) -> dict[str, str]:
        """uv names them only in its debugging log."""
        return dict(_PIN.findall(" ".join(_TOOLS.findall(self.text))))

    def last_lines(self, most: int) -> str:
        """The end of its account, as it indented it."""
        account = self.text[max(self.text.find("error:"), 0) :].partition("\nhint:")[0]
        lines = [line for line in account.splitlines() if line.strip(" ^~")][-most:]
        margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
        return "\n".join(line[margin:][:300] for line in lines)
