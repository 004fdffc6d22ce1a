"""Versions beside a label: `Torch version: 2.1.2`, a form's question and answer, or a table's cell."""

import re

from triage.intake.stated import GIT_URL, NAME, VERSION, Authority, Stated, Verdict, git_requirement
from triage.intake.verdicts import outcome, verdict_of, without_verdict
from triage.model.names import distribution, is_machine_part, is_popular, is_well_known, may_be_package
from triage.model.pins import PYTHON

_LABELLED = re.compile(r"([A-Za-z][\w .()?/-]{0,70}?) *(?::|：|\?(?= )|\.{3,}|=(?= )| - ) *(\S.*)")
_VALUE = re.compile(
    rf"[\"'(]?(?:version |v|==|Python )?({VERSION}(?![\w%]|\.\d)|latest\b"
    rf"|(?:main|master)\b(?! (?!branch|at|as)[a-z])|{GIT_URL})",
    re.I,
)
_EXAMPLE = re.compile(r"[\[(](?:e\.?g|for example|such as)\b[^\])]{0,80}[\])]", re.IGNORECASE)
_FILLER = re.compile(
    r"\b(versions?|info|installed|library|package|of|what|which|is|was|are|the|that|your?|do|did|use|used|using|running"
    r"|last|first|known|current|number|on|with)\b|(?<=[a-z]{3})[_-]?version\b|\([^()]*\)|\.?__version__|\?",
    re.IGNORECASE,
)
_WIDEST_TABLE = 40


def starts_with_version(text: str) -> bool:
    return bool(_VALUE.match(text))


def labelled_package(label: str) -> str | None:
    """`PyTorch version (GPU?)` is torch, `Version` is the report's own package, and `CUDA version` is none."""
    words = without_verdict(_FILLER.sub(" ", label)).split()
    if not words:
        return "" if "version" in label.lower() or outcome(label) is not Verdict.NONE else None
    if is_popular(distribution("-".join(words))):
        words = ["-".join(words)]
    name = distribution(words[0]) if len(words) == 1 and re.fullmatch(NAME, words[0]) else ""
    return name if may_be_package(name) else None


def read_label(text: str) -> list[Stated] | None:
    """None where the line is not a label with a value."""
    text = _EXAMPLE.sub("", re.sub(r"^[-*•+] +|[`*]", "", text))
    if not (found := _LABELLED.fullmatch(text)):
        return None
    label, rest = found[1], found[2]
    if " " not in label and re.fullmatch(r"None|not installed|N/A", rest, re.IGNORECASE):
        return []
    value = _VALUE.match(rest)
    remark = rest[value.end() :] if value else ""
    # Several on one line, or a remark on how it went, is for the reader of sentences.
    if (
        re.search(rf"[A-Za-z]: *{VERSION}|^[,;] *{NAME}[ =]+{VERSION}", remark)
        or outcome(remark) is not Verdict.NONE
    ):
        return None
    if value and (name := labelled_package(label)) is not None and (value[1][0].isdigit() or name != PYTHON):
        name = PYTHON if "python" in value[0].lower().removesuffix(value[1].lower()) else name
        version = git_requirement(value[1])[1] if value[1].startswith("git+") else value[1]
        # An assignment in a script, such as `margin = 0.5`, has the same shape.
        if " = " not in text or (name and version.count(".") > 1) or name == PYTHON:
            is_doubtful = "version" not in label.lower() and is_any_number(name, version)
            version = version.lower() if version.isalpha() else version
            return [Stated(name, version, Authority.LABEL, _heading_verdict(label), is_doubtful)]
    about_machine = any(is_machine_part(distribution(word)) for word in label.split()[:4])
    is_all_machine = "python" not in text.lower() and "==" not in rest and not re.match(r"env", label, re.I)
    return [] if about_machine and is_all_machine and len(label.split()) < 6 else None


def is_any_number(name: str, version: str) -> bool:
    return bool(re.fullmatch(r"\d+\.\d+", version)) and not is_well_known(name)


def _heading_verdict(heading: str) -> Verdict:
    verdict = verdict_of(heading)
    return Verdict.NONE if verdict is Verdict.HEARSAY else verdict


class TableReader:
    def __init__(self) -> None:
        self._headings: list[str] = []

    def read(self, text: str) -> list[Stated] | None:
        """None where the line is not a row."""
        text = re.sub("[│┃║]", "|", text)
        if not text.startswith("|") and " | " not in text:
            self._headings = self._headings if re.fullmatch(r"[\W_]+", text) else []
            return None
        cells = [cell.strip(" `*") for cell in text.strip("|").split("|")][:_WIDEST_TABLE]
        values = [_VALUE.match(cell) for cell in cells]
        if not text.startswith("|") and re.search(rf"[A-Za-z]:? {VERSION}", cells[0]):
            return None  # Bars between the items of a list.
        if not any(values):
            self._headings = self._headings or cells
            return [] if text.startswith("|") else None
        headings = (self._headings + [""] * len(cells))[: len(cells)]
        of_row = self._row_verdict(
            [pair for *pair, value in zip(headings, cells, values, strict=True) if not value]
        )
        by_row = None if values[0] else labelled_package(cells[0])
        by_column = [labelled_package(heading) for heading in headings]
        # The packages run down the first column, unless the headings of the numbers name packages.
        is_across = (
            not by_row or sum(bool(name and value) for name, value in zip(by_column, values, strict=True)) > 1
        )
        if not values[0] and by_row is None and not any(by_column[1:]):
            return []
        stated = []
        for heading, column_name, value in zip(headings, by_column, values, strict=True):
            name = column_name if is_across else by_row
            if (
                value
                and name is not None
                and not re.search(r"requir|latest|minimum|support", heading, re.IGNORECASE)
            ):
                stated.append(
                    Stated(name, value[1], Authority.LABEL, _heading_verdict(heading))
                    if of_row is Verdict.NONE
                    # A row with an outcome tells of one trial, like a sentence, and not of what is installed.
                    else Stated(name, value[1], Authority.PROSE, of_row)
                )
        return stated

    @staticmethod
    def _row_verdict(cells: list[list[str]]) -> Verdict:
        """Of the cells that are no versions, each with its heading. "No" under "Works?" is a failure."""
        said = (f"{cell} {heading}" if cell.lower() in ("yes", "no") else cell for heading, cell in cells)
        return next((each for each in map(outcome, said) if each is not Verdict.NONE), Verdict.NONE)
