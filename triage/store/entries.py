"""A finding as an entry of the catalogue: a line for each stretch of releases, and nothing of a machine."""

import json
import re
from dataclasses import replace
from itertools import groupby
from typing import Any

from triage.model.catalogue import BORROWED
from triage.model.errors import BadInput
from triage.model.finding import Finding, adapter

_FORMAT = 1
_LONGEST_LINE = 140
_OF_THE_DAY = ("id", "location", "runs_since", "repeats", "catalogued", "visibility")
_AS_WRITTEN = ("script", "issues", "title", "symptom", "diff", "description")
_IN_A_VIRTUALENV = re.compile(r"(?<![^\s('\"`=])/[^\s('\"`]*/site-packages/")
_FOLDERS = re.compile(r"(?<![^\s('\"`=])~?/(?:[^\s()'\"`/]+/){2,}")


def as_entry(finding: Finding) -> str:
    document = adapter(Finding).dump_python(finding, mode="json", exclude_defaults=True)
    for key in _OF_THE_DAY:
        document.pop(key, None)
    is_flaky = any(axis.failure_rate for axis in finding.axes)
    document = _portable(document | {"probes": 0}, () if is_flaky else ("runs", "failures"))
    error = document["reporter"]["cell"].get("error")
    for axis in document["axes"]:
        cells = {
            version: {key: value for key, value in cell.items() if (key, value) != ("error", error)}
            for version, cell in axis.pop("cells").items()
        }
        axis["releases"] = [[" ".join(alike), cell] for cell, alike in groupby(axis["releases"], cells.get)]
    document["script"] = finding.script.split("\n")
    return _laid_out({"format": _FORMAT, **document}) + "\n"


def _portable(value: Any, dropped: tuple[str, ...]) -> Any:
    """Without what differs each time that the same cells are run, such as folders."""
    if isinstance(value, str):
        return _FOLDERS.sub("/…/", _IN_A_VIRTUALENV.sub("", value))
    if isinstance(value, list):
        return [_portable(each, dropped) for each in value]
    if not isinstance(value, dict):
        return value
    is_run = "outcome" in value
    return {
        key: BORROWED
        if is_run and key == "observation"
        else each
        if key in _AS_WRITTEN
        else _portable(each, dropped)
        for key, each in value.items()
        if not (is_run and (key in dropped or (key, each) == ("device", "cpu")))
    }


def _laid_out(value: Any, indent: str = "", key: str = "") -> str:
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= _LONGEST_LINE or not isinstance(value, dict | list):
        return line
    inner = f"{indent} "
    if isinstance(value, dict):
        parts = [f"{json.dumps(name)}: {_laid_out(each, inner, name)}" for name, each in value.items()]
    elif key == "releases":
        parts = [json.dumps(each, ensure_ascii=False) for each in value]
    else:
        parts = [_laid_out(each, inner) for each in value]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent}{line[-1]}"


def from_entry(document: Any, origin: object) -> Finding:
    try:
        if document["format"] != _FORMAT:
            raise BadInput(f"{origin} has format {document['format']}, which needs a newer version-triage.")
        return _expanded(document)
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        reason = f"{type(error).__name__}: {str(error).splitlines()[0]}"
        raise BadInput(f"{origin} is not an entry of the catalogue ({reason}).") from error


def _expanded(document: dict[str, Any]) -> Finding:
    """A stretch's releases share one cell, so that thousands of them are read in no time."""
    shown = {"error": document["reporter"]["cell"].get("error")}
    stretches = [[(names.split(), cell) for names, cell in axis["releases"]] for axis in document["axes"]]
    axes = [
        axis
        | {
            "releases": [name for names, _ in own for name in names],
            "cells": {
                names[0]: (shown if cell["outcome"] == "bug" and "observation" in cell else {}) | cell
                for names, cell in own
                if cell
            },
        }
        for axis, own in zip(document["axes"], stretches, strict=True)
    ]
    finding: Finding = adapter(Finding).validate_python(
        document
        | {
            "axes": axes,
            "script": "\n".join(document["script"]),
            "id": document["scenario"],
            "catalogued": True,
        }
    )
    return replace(
        finding,
        axes=tuple(
            replace(axis, cells={name: axis.cells[names[0]] for names, cell in own if cell for name in names})
            for axis, own in zip(finding.axes, stretches, strict=True)
        ),
    )
