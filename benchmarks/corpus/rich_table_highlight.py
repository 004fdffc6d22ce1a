# /// script
# requires-python = "==3.11.*"
# dependencies = ["rich==13.9.1"]
#
# [tool.uv]
# exclude-newer = "2024-10-03"
#
# [tool.triage]
# title = "A rich table with highlight=True prints its cells plain"
# issues = ["https://github.com/Textualize/rich/issues/3517"]
# axes = { rich = ">=12" }
# ///
import io

from rich.console import Console
from rich.table import Table


def render(highlight):
    table = Table(highlight=highlight)
    table.add_row("12345", "True")
    screen = io.StringIO()
    Console(file=screen, force_terminal=True, color_system="standard", width=40).print(table)
    return screen.getvalue()


assert render(True) != render(False), "highlighting changes nothing"
