# /// script
# requires-python = "==3.12.*"
# dependencies = ["click==8.2.2"]
#
# [tool.triage]
# title = "A click flag with default=None arrives as False"
# issues = ["https://github.com/packit/packit/issues/2644"]
# ///
import click

flag = click.Option(["--cache"], is_flag=True, default=None)
command = click.Command("build", params=[flag])
value = command.make_context("build", []).params["cache"]
assert value is None, f"a flag that was left out arrives as {value}"
