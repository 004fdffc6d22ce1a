"""Exceptions and frames from plain, IPython, Colab, rich and pytest tracebacks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from triage.model.observation import Frame, Raised
from triage.symptoms.chains import ERROR_NAME, TYPE, WRITER_GOES_ON, Chain, as_raised
from triage.symptoms.lines import Line
from triage.symptoms.mentions import in_fields, in_prose, only_named

_START = re.compile(r"Traceback \(most recent call last\)|Traceback \(most recent call$")
_LINKS: dict[str, Literal["cause", "context"]] = {
    "The above exception was the direct cause": "cause",
    "During handling of the above exception": "context",
}
_FRAMES = [
    re.compile(r'File "(?P<file>[^"]+)", line (?P<line>\d{1,9})(?:, in (?P<function>\S+))?'),
    re.compile(r"File (?P<file>\S.{0,300}?):(?P<line>\d{1,9})(?:, in (?P<function>[\w.<>]+).*)?$"),
    re.compile(
        r"(?:Cell|Input) (?P<file>In ?\[\d*\]),(?: line (?P<line>\d{1,9}))?(?: in (?P<function>\S+))?"
    ),
    re.compile(r"(?P<file>[^\s:]{1,300}\.py):(?P<line>\d{1,9}):?(?: in (?P<function>\S+)| \w*)?$"),
    re.compile(
        r"\[?(?P<file>\S{1,300}\.py|<ipython-input\S+>)(?:\]\(\S*\))? in (?P<function>[\w<>]+).*(?P<line>)$"
    ),
]
_ANY_EXCEPTION = re.compile(
    rf"(?P<type>{TYPE}(?:_?[A-Z]\w{{0,80}}|error|timeout|gaierror))(?:\(\w+\))?(?::\s?(?P<message>.*))?$"
)
_NAMED_EXCEPTION = re.compile(
    rf"(?P<type>{TYPE}(?:{ERROR_NAME}|(?<=\.)(?:exc|errors?|exceptions?)\.[A-Z]\w{{0,60}})):\s?(?P<message>.*)$"
)
_NOT_A_MESSAGE = re.compile(
    r"##\[|[$❯%] |>>> |In \[|\([\w.-]+\) (\S+[$#@]|PS )|➜| *[+-]{9}"
    r"|[\w.-]+@[\w.-]+:|[EWI]\d{4} \d|\[?\d{4}-\d\d-\d\d|-{10}|={10}|_{5}|</?\w+>"
    r"|(Error|ERROR|WARNING|INFO|srun|make)\b[:\[]|\[(ERROR|WARNING|INFO|[EW] )"
    r"|\^C|\[\d\d/\w{3}/\d{4}|[\d.]{7,15} - - \[|(DEBUG|CRITICAL):|\d\d:\d\d:\d\d|npm |FAILED |Killed$|Sentry is"
    r"|Process finished|Exception ignored|NOTE: If your"
    r"|\s*\[end of output|PS \w:|\(?\w*\)? ?[A-Z]:\\\S*>|wandb: |note: |#\d+ [A-Z]|The full traceback"
    r"|[|\s-]*(DEBUG|INFO|WARNING|ERROR|CRITICAL) +[|-]|\S+:\d+: \w*Warning: "
    r"|\[[EWI]\d{3,4} |(DEBUG|INFO|WARNING|ERROR) |\[rank\d|.{0,60}\d%\|"
    r"|\s*\d+%\||(/\S+|\S+\.pyi?)(:\d+){1,2}: |Exited with|\S+ exited with code|Aborted|Segmentation fault"
    r"|\s*[\w.-]+: (exit -?\d|FAIL |OK |commands\w*\[)|nox > |Command exited"
)
# Python's own messages take one line, so what follows them is other output.
_WHOLE_MESSAGE = re.compile(
    r"(^|has no attribute |No module named |keyword argument |argument: )'[^']*'$|^cannot import name .*\)$"
    r"|(is not (defined|subscriptable|callable|iterable)|index out of range|division by zero)$"
    r"|^(maximum recursion depth exceeded|unsupported operand type|invalid literal for|unhashable type|\[Errno \d+\])"
    r"|^(too many|not enough) values to unpack"
)
# Two processes that print the same error at once give "KeyErrorKeyError: : 'a''a'".
_DOUBLED = re.compile(r"([\w.]{4,200}?)\1+(?:: ?)+(.*)")
_LONGEST_MESSAGE = 40
_MOST_ERRORS = 50


def find_errors(
    lines: Sequence[Line], *, ranked: bool = True
) -> tuple[tuple[tuple[Raised, ...], ...], set[int]]:
    """Each failure's chain, the main one first if `ranked`, and the numbers of the lines that they take up."""
    streams: defaultdict[str, _Stream] = defaultdict(_Stream)
    used = {number for number, line in enumerate(lines) if streams[line.stream].read(number, line)}
    chains = [chain for stream in streams.values() for chain in stream.chains]
    chains += [
        chain for number, line in enumerate(lines) if number not in used for chain in in_prose(number, line)
    ]
    chains += in_fields(lines)
    chains = chains or list(only_named(lines))

    def log_of(chain: Chain) -> tuple[int, str]:
        return lines[chain.position].block, lines[chain.position].stream

    ends = {log_of(chain): chain.position for chain in chains if chain.ended_the_program}

    def rank(chain: Chain) -> tuple[bool, bool, bool, int]:
        was_survived = chain.starts_in_package and chain.position < ends.get(log_of(chain), 0)
        in_title = chain.position == 0 and not chain.links[0].frames and len(lines) > 2
        return chain.is_secondary or was_survived, in_title, chain.in_prose, chain.position

    # People quote the cause of a chain by itself, as the part that matters.
    causes = [link for chain in chains[:_MOST_ERRORS] for link in chain.links[1:]]
    chains = [
        chain
        for chain in chains
        if chain.links[0].frames or not any(_same(chain.links[0], each) for each in causes)
    ]
    distinct: list[tuple[Raised, ...]] = []
    for chain in sorted(chains, key=rank if ranked else lambda each: (each.position,)):
        twin = next((n for n, known in enumerate(distinct) if _same(known[0], chain.links[0])), None)
        if twin is None and len(distinct) < _MOST_ERRORS:
            distinct.append(tuple(chain.links))
        elif twin is not None and chain.links[0].frames and not distinct[twin][0].frames:
            distinct[twin] = tuple(chain.links)
    return tuple(distinct), used


def _same(one: Raised, other: Raised) -> bool:
    """Summaries and quotations cut a message short."""
    short, long = sorted((" ".join(each.message.split()).rstrip(".… ") for each in (one, other)), key=len)
    return one.exception == other.exception and long.startswith(short)


class _Stream:
    """The lines of one process."""

    def __init__(self) -> None:
        self.chains: list[Chain] = []
        self._frames: list[Frame] = []
        self._margin: int | None = None
        """The indent of the open traceback's heading, which its exception shares."""
        self._link: Literal["cause", "context"] | None = None
        self._message_block: int | None = None
        self._in_pytest_message = False
        self._in_group = False
        self._wrapped = ""
        self._block = 0
        self._is_blank = False
        self._is_ignored = False
        self._starts_in_package = False
        self._open = 0
        """How many tracebacks began before one ended. Several mean that processes share the stream."""
        self._sources: set[str] = set()

    def read(self, number: int, line: Line) -> bool:
        """Returns whether the line belongs to a traceback."""
        text = line.text
        follows_gap, self._is_blank = self._is_blank, not text.strip()
        if line.block != self._block:
            self._block, self._margin, self._frames, self._message_block = line.block, None, [], None
        self._in_group = "+ Exception Group Traceback" in text or (
            self._in_group and bool(re.match(r" *[|+]", text))
        )
        if self._in_group:
            text = re.sub(r"^ *[|+] ?", "", text)
        bare = text.strip()
        indent = len(text) - len(text.lstrip())
        if marked := re.match(r"E {3,}(.*)|E$", bare):
            return self._pytest(number, marked[1] or "")
        self._in_pytest_message = False
        for words, relation in _LINKS.items():
            if bare.startswith(words):
                self._link, self._message_block = relation, None
                return True
        self._is_ignored |= bare.startswith("Exception ignored")
        if _START.search(bare):
            is_shared = self._margin is not None
            self._open = (self._open if is_shared else 0) + max(bare.count("Traceback (most"), 1)
            self._frames, self._margin, self._message_block = [], indent, None
            return True
        if self._frame(bare):
            self._message_block = None
            return True
        if self._exception(number, line, bare, indent):
            return True
        # A traceback that was cut short ends at the next paragraph.
        is_paragraph = (
            follows_gap and not indent and not line.block and not line.stream and bare[:1].isalpha()
        )
        return self._continues_message(line) or (not is_paragraph and self._source(bare, indent))

    def _frame(self, bare: str) -> bool:
        # Trees and tables are drawn with the same line.
        boxed = bare.startswith("│") and bool(
            self._margin is not None or self._frames or re.match(r"│ \S*[/\\]", bare)
        )
        if boxed:
            bare = bare.strip("│ ")
            if not bare or re.match(r"[❱╭╰]|\d+ ", bare):
                self._wrapped = ""
                return (
                    self._source(bare.partition(" ")[2].lstrip("0123456789│ "), 99)
                    if bare[:1] == "❱"
                    else True
                )
            # rich wraps a long path, in the middle of a word if need be.
            bare = self._wrapped = (
                self._wrapped[-600:] + (" " if re.search(r"( in|:\d+)$", self._wrapped) else "") + bare
            )
            if " in " not in bare:
                return True
        found = next(filter(None, (pattern.match(bare) for pattern in _FRAMES)), None)
        if found:
            *site, file = re.split(r"(?:site|dist)-packages/", found["file"].replace("\\", "/"))
            if not self._frames:
                self._starts_in_package = bool(site) and found["function"] != "<module>"
            self._frames.append(
                Frame(file, int(found["line"] or 0), (found["function"] or "").rpartition(".")[2])
            )
            self._wrapped = ""
            # pytest's long form gives the innermost frame after the error.
            if self.chains and bare.endswith(
                f":{found['line']}: {(links := self.chains[-1].links)[0].exception}"
            ):
                links[0], self._frames = replace(links[0], frames=(*links[0].frames, self._frames[-1])), []
        return bool(found) or boxed or bare.startswith("╰")

    def _source(self, bare: str, indent: int) -> bool:
        if self._frames:
            self._sources.add(bare)
        pointed = re.match(r"-*> *(\d{1,9}) (.*)", bare)
        if self._frames and (pointed or (bare and not self._frames[-1].source and not bare[0].isdigit())):
            last = self._frames[-1]
            self._frames[-1] = (
                replace(last, line=int(pointed[1]), source=pointed[2].strip())
                if pointed
                else replace(last, source=bare)
            )
            return True
        return bool(self._frames) and (indent > (self._margin or 0) or bare[:1].isdigit())

    def _exception(self, number: int, line: Line, bare: str, indent: int) -> bool:
        is_quoted = bare.endswith("`") and (bare.startswith("`") or bare.count("`") % 2 == 1)
        bare = bare.strip("`") if is_quoted else bare
        bare = self._untangled(bare)
        # VS Code's debugger puts the message on the next line.
        bare = re.sub(r"^Exception has occurred: ([\w.]+)( +\(note: .*)?$", r"\1:", bare)
        is_title = number == 0 and line.is_heading and WRITER_GOES_ON.search(bare)
        if is_title or (not self._frames and (line.words or bare) == "Exception:"):  # The writer's heading.
            return False
        found = _NAMED_EXCEPTION.match(bare) or _NAMED_EXCEPTION.match(line.words)
        # Any name will do where an exception is due: after frames, and no deeper than the heading.
        if not found and self._frames and self._frames[-1].file != "" and indent <= (self._margin or 0):
            found = _ANY_EXCEPTION.match(bare)
            if (
                found
                and not found["message"]
                and not re.search(rf"{ERROR_NAME}|\.|[a-z][A-Z]", found["type"])
            ):
                found = None
        if not found or (self._is_quoted_in_message(line, found["type"])):
            return False
        self._add(number, as_raised(found["type"], found["message"] or "", self._frames))
        # Python leaves out the colon only where there is no message.
        self._message_block = None if found["message"] is None else line.block
        return True

    def _untangled(self, bare: str) -> str:
        """Without what another process printed on the same line."""
        if self._open < 2 or not (self._frames or self.chains):
            return bare
        if doubled := _DOUBLED.fullmatch(bare):
            bare = f"{doubled[1]}: {doubled[2]}"
        kind, colon, message = bare.partition(": ")
        message = re.split(rf'{re.escape(kind)}: |  File "|Traceback \(most', message)[0]
        start, gap, rest = message.rpartition("    ")
        message = start if gap and rest in self._sources else message
        period = (message + message).find(message, 1)
        return kind + colon + (message[:period] if period > 2 else message)

    def _is_quoted_in_message(self, line: Line, kind: str) -> bool:
        """A wrapper's message may go on with the wrapped error's own line."""
        last = self.chains[-1].links[0] if self.chains and self._message_block == line.block else None
        return bool(last and last.message.endswith(":") and last.exception != kind and not self._frames)

    def _add(self, number: int, error: Raised) -> None:
        if self._link and self.chains:
            links = self.chains[-1].links
            links[:] = [error, replace(links[0], relation=self._link), *links[1:20]]
        else:
            self.chains.append(Chain(number, [error], is_ignored=self._is_ignored))
        self.chains[-1].starts_in_package = self._starts_in_package and bool(error.frames)
        self._frames, self._margin, self._link, self._is_ignored = [], None, None, False

    def _extend(self, text: str) -> None:
        links = self.chains[-1].links
        if links[0].message.count("\n") < _LONGEST_MESSAGE:
            links[0] = replace(links[0], message=f"{links[0].message}\n{text}".strip())

    def _continues_message(self, line: Line) -> bool:
        if self._message_block is None:
            return False
        message = self.chains[-1].links[0].message
        # A long message may open with empty lines.
        if not (message or line.text.strip()) and not self.chains[-1].links[0].exception.endswith("Error"):
            return True
        # Outside a fence, the next line may as well be the writer's own.
        may_go_on = (
            line.block or line.stream or not message or message.endswith(":") or line.text.startswith(" ")
        )
        is_anothers = self._open > 1 and (
            line.text.startswith("    ") or line.text in self.chains[-1].links[0].ancestry
        )
        may_go_on = (
            may_go_on and not is_anothers and not ("\n" not in message and _WHOLE_MESSAGE.search(message))
        )
        if line.text.strip() and may_go_on and not _NOT_A_MESSAGE.match(line.text):
            self._extend(line.text)
            return True
        self._message_block = None
        return False

    def _pytest(self, number: int, text: str) -> bool:
        if self._in_pytest_message:
            self._extend(text)
        elif (found := _ANY_EXCEPTION.match(text)) or text.startswith("assert "):
            kind, message = (found["type"], found["message"] or "") if found else ("AssertionError", text)
            self._add(number, as_raised(kind, message, self._frames))
            self._in_pytest_message = True
        return True
