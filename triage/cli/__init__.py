"""The `triage` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from triage.cli import (
    answering,
    bot,
    catalogue,
    known,
    machine,
    matrix,
    reports,
    results,
    stack,
    tables,
    whole,
)
from triage.cli.overview import CommandsByTopic
from triage.model.disk import NO_ROOM, full_disk
from triage.model.errors import MachineFault, TriageError

app = typer.Typer(
    help="Finds the release that broke your script or your tests, and the one that fixed it, by running it.",
    cls=CommandsByTopic,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"triage {version('version-triage')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


for group in (whole, stack, known, answering, tables, matrix, reports, results, machine, catalogue, bot):
    app.add_typer(group.commands)


def main() -> None:
    # SIGINT too, which a shell script's background jobs inherit as ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    # Imports make many objects and little garbage. Sweeping them, then and at exit, took a third of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        try:
            app(prog_name="triage")
        finally:
            sys.stdout.flush()
    except TriageError as error:
        _fail(error)
    except OSError as error:
        is_full = error.errno in NO_ROOM
        _fail(full_disk(error) if is_full else MachineFault(f"{error}. Finished probes are kept."))


def _fail(error: TriageError) -> NoReturn:
    # The output may lie on the very disk that is full. Python would then try again at exit, and end with 120.
    for stream, last_words in ((sys.stdout, ""), (sys.stderr, f"error: {error}\n")):
        try:
            print(last_words, end="", file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(error.exit_status)
