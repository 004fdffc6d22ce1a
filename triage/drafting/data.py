"""Small files and data sets in place of the reporter's, with the columns that the code uses."""

import ast
import base64
import csv
import io
import json
import re
import wave
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from triage.drafting.candidate import Candidate
from triage.drafting.trees import called, calls_in, expression, keyword, strings_in, text_of, tree_of
from triage.model.files import digest

STAND_INS = "_stand_ins"
Table = Mapping[str, Sequence[object]]
_NAMES_COLUMNS = {
    "x",
    "y",
    "by",
    "on",
    "hue",
    "columns",
    "usecols",
    "index_col",
    "subset",
    "parse_dates",
    "dataset_text_field",
}
_SPLITS = ("train", "validation", "test")
_LOCAL_BUILDERS = ("csv", "json", "text", "parquet", "pandas", "arrow", "imagefolder", "audiofolder")
# One white pixel. Libraries tell an image's format by its content.
_PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC"
)


def place_for(name: str, content: object) -> str:
    """Named after its content too, so that two saved scenarios never need different files in one place."""
    return f"{STAND_INS}/{digest(content)[:6]}/{re.sub(r'[^A-Za-z0-9_.-]', '_', name).lstrip('.')[-80:] or 'data'}"


def columns_in(tree: ast.Module) -> list[str]:
    places = [
        node.slice
        for node in ast.walk(tree)
        if isinstance(node, ast.Subscript) and "environ" not in ast.unparse(node.value)
    ]
    for call in calls_in(tree):
        places += [each.value for each in call.keywords if each.arg in _NAMES_COLUMNS]
        if re.fullmatch(
            r"groupby|sort_values|set_index|drop|(remove|select|cast|rename)_columns?", called(call)
        ):
            places += call.args[:1]
    names = (str(node.value) for place in places for node in strings_in(place))
    return [name for name in dict.fromkeys(names) if name not in _SPLITS and name][:30]


def table_of(columns: Sequence[str]) -> Table:
    def values(column: str) -> Sequence[object]:
        if re.search(r"label|target|class|(^|_)id$", column, re.IGNORECASE):
            return [0, 1, 0, 1]
        if re.search(r"date|time", column, re.IGNORECASE):
            return [f"2020-01-0{day}" for day in range(1, 5)]
        is_text = re.search(
            r"text|sentence|prompt|question|answer|content|name|title|review|instruction|put$", column, re.I
        )
        return ["some words", "a few more", "other words", "the end"] if is_text else [1.5, 2.5, 3.5, 2.5]

    return {
        column: values(column)
        for column in (columns if len(columns) > 1 else dict.fromkeys([*columns, "text", "label"]))
    }


def _rows(table: Table) -> list[dict[str, object]]:
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def _delimited(table: Table, delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [table, *zip(*table.values(), strict=True)]
    )
    return text.getvalue().encode()


def _silence(_: Table) -> bytes:
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(32000))
    return data.getvalue()


_CONTENTS: dict[str, Callable[[Table], bytes]] = {
    ".csv": lambda table: _delimited(table, ","),
    ".tsv": lambda table: _delimited(table, "\t"),
    ".json": lambda table: json.dumps(_rows(table)).encode(),
    ".jsonl": lambda table: "".join(f"{json.dumps(row)}\n" for row in _rows(table)).encode(),
    **dict.fromkeys((".yaml", ".yml"), lambda table: json.dumps(_rows(table)[0]).encode()),
    **dict.fromkeys((".txt", ".md"), lambda _: b"some words\na few more\n"),
    **dict.fromkeys((".png", ".jpg", ".jpeg"), lambda _: _PNG),
    ".wav": _silence,
}
# These formats are left to pandas, which any script that reads them is likely to have.
_WRITERS = {".parquet": "to_parquet", ".xlsx": "to_excel", ".feather": "to_feather", ".pkl": "to_pickle"}


def with_data(candidate: Candidate, *, may_replace_data_sets: bool) -> Candidate:
    tree = tree_of(candidate.code)
    table = table_of(columns_in(tree))
    changes, files, prelude = [], {}, []
    for call in calls_in(tree) if may_replace_data_sets else ():
        name = next((node.value for each in call.args[:1] for node in strings_in(each)), "of the hub")
        if called(call) == "load_dataset" and name not in _LOCAL_BUILDERS and not keyword(call, "data_files"):
            files[rows := place_for("rows.jsonl", table)] = _CONTENTS[".jsonl"](table)
            call.args, call.keywords = (
                [ast.Constant("json")],
                [each for each in call.keywords if each.arg in ("split", "streaming")],
            )
            call.keywords.append(ast.keyword("data_files", expression(repr(dict.fromkeys(_SPLITS, rows)))))
            changes.append(
                f"The data set {name!s} was replaced by four rows with the columns {', '.join(table)}."
            )
    written = _written_paths(tree)
    sheets = [
        node.value
        for call in calls_in(tree)
        if called(call) == "read_excel" and (named := keyword(call, "sheet_name"))
        for node in strings_in(named)
    ]
    parts = {
        id(each)
        for node in ast.walk(tree)
        if isinstance(node, ast.JoinedStr | ast.BinOp)
        for each in ast.iter_child_nodes(node)
    }
    for node in strings_in(tree):
        name = str(node.value)
        path = PurePosixPath(name.replace("\\", "/"))
        suffix = path.suffix.lower()
        if (
            name in written
            or name.startswith(STAND_INS)
            or id(node) in parts
            or re.search(r"[\n*{]", name)
            or len(name) > 300
        ):
            continue
        if suffix in _CONTENTS:
            node.value = place_for(path.name, table)
            files[node.value] = _CONTENTS[suffix](table)
        elif suffix in _WRITERS:
            node.value = path.name
            sheet = f", sheet_name={sheets[0]!r}" if suffix == ".xlsx" and sheets else ""
            prelude += ast.parse(f"pd.DataFrame({table!r}).{_WRITERS[suffix]}({path.name!r}{sheet})").body
        else:
            continue
        with_columns = f", with the columns {', '.join(table)}" * (
            suffix in (".csv", ".tsv", ".json", ".jsonl", *_WRITERS)
        )
        changes.append(f"A small made-up file stands for {name}{with_columns}.")
    first = next(
        (n for n, node in enumerate(tree.body) if not isinstance(node, ast.Import | ast.ImportFrom)), 0
    )
    tree.body[first:first] = prelude
    return candidate.changed(text_of(tree), *changes, files=files) if changes else candidate


def _written_paths(tree: ast.Module) -> set[str]:
    def writes(call: ast.Call) -> bool:
        modes = [node.value for each in (*call.args[1:2], *call.keywords) for node in strings_in(each)]
        opens_to_write = called(call) == "open" and any(
            re.fullmatch(r"[wax][bt+]*", str(mode)) for mode in modes
        )
        return opens_to_write or bool(
            re.match(r"to_|save|write|dump|export|imwrite|imsave|print|endswith", called(call))
        )

    return {
        str(node.value)
        for call in calls_in(tree)
        if writes(call)
        for each in call.args
        for node in ast.walk(each)
        if isinstance(node, ast.Constant) and not any(calls_in(each))
    }
