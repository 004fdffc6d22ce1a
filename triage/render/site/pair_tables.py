"""What the script of a pair's page needs to know of a table."""

import shlex
from typing import Any

from triage.model.pair_table import Mark, TableRun
from triage.render.pair_table import MEANINGS, TableView


def table_data(view: TableView) -> dict[str, Any]:
    table = view.table
    sides = table.rows, table.columns
    with_extras = {each.partition("[")[0]: each for each in table.requirements}

    def evidence(run: TableRun) -> dict[str, Any]:
        return {
            "error": run.error,
            "day": str(run.day or ""),
            "python": run.python,
            "lock": run.lock,
            "isOlder": bool(run.held and not run.given),
            "triedOlder": run.tried_older,
            "command": view.install_command(run) if run.works else "",
        }

    return {
        "word": shlex.quote(table.name),
        "title": table.title,
        "packages": table.packages,
        "withExtras": [with_extras.get(each, each) for each in table.packages],
        "releases": sides,
        "marks": table.marks,
        "meanings": MEANINGS,
        "ruledOut": Mark.RULED_OUT,
        "device": view.device,
        "given": {" ".join(pair): limits for pair, limits in view.given.items()},
        "partners": [
            [(view.working_with(side, each), view.failing_with(side, each)) for each in releases]
            for side, releases in enumerate(sides)
        ],
        "runs": {" ".join(run.versions): evidence(run) for run in table.runs},
        "conflicts": table.conflicts,
    }
