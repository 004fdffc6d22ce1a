"""Versions in a table, whose packages may run down it or across it.

The other direction holds places: machines, runs, or the sides "working" and "broken". So a table is read whole, and
its labels count as packages only if something says so: a known name among them, or a heading such as "Library".
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from triage.intake.labels import changed_to, heading_verdict, labelled_package, version_in
from triage.intake.mentions import find_mentions
from triage.intake.owners import is_known
from triage.intake.remarks import own_outcome, with_remark
from triage.intake.stated import VERSION, Authority, Stated, Verdict
from triage.intake.verdicts import outcome
from triage.model.names import is_place
from triage.symptoms.lines import Line

_Rows = Sequence[Sequence[str]]
_WIDEST_TABLE = 40
_RULE = re.compile(r"[-=+:|~\s\u2500-\u257f]+")
_DITTO = re.compile(r"same|ditto|unchanged|[\"〃=]", re.I)
_OVER_PACKAGES = re.compile(r"package|librar|\blibs?\b|module|dependenc|component|software|version", re.I)
_NOT_INSTALLED = re.compile(r"requir|latest|minimum|\bmin\b|\bmax\b|support|available|wanted|newest", re.I)


def barred_cells(text: str) -> list[str]:
    """Empty where the line is not a row with bars."""
    text = re.sub("[│┃║]", "|", text.strip()).replace("||", "|" if text.startswith("||") else "||")
    if not text.startswith("|") and " | " not in text:
        return []
    cells = [cell.strip(" `*\t") for cell in text.removeprefix("|").removesuffix("|").split("|")]
    is_list = not text.startswith("|") and re.search(rf"[A-Za-z]:? {VERSION}", cells[0])
    is_tree = text.rfind("|") == 0 or re.search("[├└]|[|`]--? [A-Za-z]", text)
    return [] if is_list or is_tree else cells[:_WIDEST_TABLE]


def find_tables(lines: Sequence[Line], in_context: Collection[str]) -> dict[int, list[Stated]]:
    """By the number of each line that a table takes up. Its first line has all that it states."""
    found: dict[int, list[Stated]] = {}
    for numbers, rows in _tables(lines):
        found |= {number: [] for number in numbers}
        found[numbers[0]] = read_table(rows, in_context)
    return found


def _tables(lines: Sequence[Line]) -> Iterator[tuple[list[int], _Rows]]:
    texts = {n: line.text for n, line in enumerate(lines) if not _RULE.fullmatch(line.text)}
    for is_barred, group in groupby(texts, key=lambda n: bool(barred_cells(texts[n]))):
        numbers = list(group)
        if not is_barred:
            yield from _aligned_tables({n: texts[n] for n in numbers})
        elif len(numbers) > 1 or texts[numbers[0]].lstrip().startswith(("|", "│")):
            yield numbers, [barred_cells(lines[n].words or texts[n]) or [""] for n in numbers]


def _aligned_tables(texts: dict[int, str]) -> Iterator[tuple[list[int], _Rows]]:
    """A plain list of names and versions is left to the reader of listings."""
    cells = {n: re.split(r" {2,}| *\t\s*", text.strip())[:_WIDEST_TABLE] for n, text in texts.items()}
    for is_row, group in groupby(cells, key=lambda n: len(cells[n]) > 1):
        numbers = list(group)
        headings, *body = (cells[n] for n in numbers)
        if not (is_row and body) or any(map(version_in, headings)) or headings[0].startswith("#"):
            continue
        # The corner is often left empty.
        headings = [""] * (len(body[0]) - len(headings)) + headings
        over_versions = [
            heading for heading, cell in zip(headings, body[0], strict=False) if version_in(cell)
        ]
        is_across = any(is_known(labelled_package(heading) or "", ()) for heading in over_versions)
        if is_across or (len(over_versions) > 1 and headings[:2] != ["Package", "Version"]):
            yield numbers, [headings, *body]


def read_table(rows: _Rows, in_context: Collection[str]) -> list[Stated]:
    width = max(map(len, rows))
    has_headings = not any(version_in(cell) for cell in rows[0][1:])
    grid = [[*row, *[""] * (width - len(row))] for row in (rows if has_headings else [[], *rows])]
    if len(grid) < 2:
        return []
    if width > 3 and grid[0][0] and grid[0][:2] == grid[0][2:4]:  # A long list, in two halves side by side.
        return read_table([*(row[:2] for row in grid), *(row[2:4] for row in grid[1:])], in_context)
    columns = [list(column) for column in zip(*grid, strict=True)]
    names_at = max(range(min(width, 3)), key=lambda n: _evidence(columns[n], in_context))
    down = _evidence(columns[names_at], in_context)
    across = _evidence([grid[0][0], *(column[0] for column in columns if _has_version(column))], in_context)
    if not down and not across:
        # With no known name to go by, the packages are in the direction that the places are not.
        across = any(map(_names_a_place, columns[0]))
        down = not across and any(_names_a_place(cell) or _OVER_PACKAGES.search(cell) for cell in grid[0][1:])
    if down > across:
        labels, places, are_rows = columns[names_at], columns[names_at + 1 :], False
    else:
        labels, places, are_rows = grid[0], grid[1:], True
    for earlier, place in pairwise(places):
        place[:] = (
            above if _DITTO.fullmatch(cell) and version_in(above) else cell
            for above, cell in zip(earlier, place, strict=True)
        )
    # Numbers with one dot are as likely to be measurements.
    is_sure = any(
        is_known(labelled_package(label) or "", in_context) or _OVER_PACKAGES.search(label)
        for label in (*labels, *grid[0])
    )
    # Rows with an outcome tell of trials, like a sentence, and not of what is installed.
    has_results = are_rows and any(_result(labels, place) is not Verdict.NONE for place in places)
    stated = [
        each._replace(authority=Authority.PROSE) if has_results else each
        for place in places
        for each in _of_one_place(labels, place, in_context, is_row=are_rows)
    ]
    is_sure = (is_sure and bool(down or across)) or any(each.version.count(".") > 1 for each in stated)
    if len({each.place for each in stated}) < 2:
        stated = [each._replace(place="") for each in stated]
    return [each for each in stated if is_sure or is_known(each.package, in_context)]


def _has_version(cells: Sequence[str]) -> bool:
    return any(map(version_in, cells))


def _names_a_place(cell: str) -> bool:
    return heading_verdict(cell) is not Verdict.NONE or any(map(is_place, re.findall("[a-z]+", cell.lower())))


def _evidence(labels: Sequence[str], in_context: Collection[str]) -> int:
    """How much speaks for these being packages. The first is the heading of the rest."""
    known = sum(is_known(labelled_package(label) or "", in_context) for label in labels[1:])
    return known + bool(_OVER_PACKAGES.search(labels[0]) and not _has_version(labels))


def _of_one_place(
    labels: Sequence[str], cells: Sequence[str], in_context: Collection[str], *, is_row: bool
) -> Iterator[Stated]:
    """`cells` are one row or one column, and `labels` say what each of them is."""
    place = "" if version_in(cells[0]) else cells[0]
    if not is_row and _NOT_INSTALLED.search(place):
        return
    result = _result(labels, cells)
    verdict = heading_verdict(place) if result is Verdict.NONE else result
    for label, cell in zip(labels, cells, strict=True):
        name, version = labelled_package(label), version_in(cell)
        if (changed := changed_to(cell)) and version and name:
            yield Stated(name, version, Authority.TOOL, Verdict.EARLIER)
            yield Stated(name, changed, Authority.TOOL)
        elif version and name is not None and not _NOT_INSTALLED.search(label):
            own = next(
                (
                    each
                    for each in (own_outcome(cell.replace(version, "", 1)), heading_verdict(label))
                    if each is not Verdict.NONE
                ),
                verdict,
            )
            yield from with_remark(Stated(name, version, Authority.LABEL, own, place=place), cell, in_context)
        elif is_row and not version and not re.search("note|comment|error", label, re.IGNORECASE):
            for each in find_mentions(cell, in_context):
                if each.package:
                    yield Stated(each.package, each.version, Authority.LABEL, verdict, place=place)


def _result(labels: Sequence[str], cells: Sequence[str]) -> Verdict:
    """Of the cells that are no versions, the last first. "No" under "Works?" is a failure."""
    for label, cell in reversed(list(zip(labels, cells, strict=True))):
        if version_in(cell):
            continue
        verdict = outcome(f"{cell} {label}" if cell.lower() in ("yes", "no", "none") else cell)
        if verdict is not Verdict.NONE:
            return Verdict.HAS if verdict is Verdict.IN_VAIN else verdict
    return Verdict.NONE
