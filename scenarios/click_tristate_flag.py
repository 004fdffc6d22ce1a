# /// script
# requires-python = "==3.12.*"
# dependencies = ["click==8.2.2"]
#
# [tool.triage]
# title = "A click flag with default=None arrives as False"
# issues = ["https://github.com/packit/packit/issues/2644"]
# ///
import click


@click.command()
@click.option("--colour", is_flag=True, default=None)
def paint(colour):
    return {"colour": colour}


got = paint.main([], standalone_mode=False)["colour"]
assert got is None, f"absent switch should be None, got {got!r}"
