"""What the script of a pair's page needs to know of a table."""

import json
import shlex
from typing import Any

from triage.model.pair_table import Mark, TableRun
from triage.render.pair_table import MEANINGS, TableView


def table_script(view: TableView, key: str) -> str:
    """A script and not JSON, so that it loads from file:// too."""
    table = view.table

    def evidence(run: TableRun) -> dict[str, Any]:
        return {
            "error": run.error,
            "day": str(run.day or ""),
            "python": run.python,
            "lock": run.lock,
            "held": run.held,
            "triedOlder": run.tried_older,
            "command": view.install_command(run) if run.works else "",
        }

    data = {
        "name": table.name,
        "word": shlex.quote(table.name),
        "packages": table.packages,
        "releases": [table.rows, table.columns],
        "marks": table.marks,
        "meanings": MEANINGS,
        "ruledOut": Mark.RULED_OUT,
        "device": view.device,
        "runs": {" ".join(run.versions): evidence(run) for run in table.runs},
        "conflicts": table.conflicts,
    }
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"(window.pairTables ??= {{}})[{json.dumps(key)}] = {text};\n"
