"""The commands that use stored results, and run no probe."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from triage.cli.options import Include, Json, WithCatalogue
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.store.database import Database

commands = Typer()


@contextmanager
def _database() -> Iterator["Database"]:
    from triage.model.settings import load_settings
    from triage.store.database import Database

    with closing(Database(load_settings(Path.cwd()).db)) as database:
        yield database


@commands.command()
def site(
    out: Annotated[Path | None, Option(metavar="DIR", help="By default, the setting 'site'.")] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="Its address, for the sitemap and the feed.")
    ] = None,
    tool_url: Annotated[
        str | None, Option(metavar="URL", help="The repository from which its visitors get triage.")
    ] = None,
    refresh: Annotated[
        bool, Option("--refresh", help="First read the names of new releases, from the index.")
    ] = False,
    catalogue: WithCatalogue = True,
    include: Include = None,
    as_json: Json = False,
) -> None:
    """Write the website from the catalogue and the database."""
    from dataclasses import replace

    from triage.cli.output import report
    from triage.model.settings import load_settings
    from triage.privacy.publisher import Publisher
    from triage.render.site.addresses import is_web_address
    from triage.render.site.publishing import covered, write_site
    from triage.render.terminal import text
    from triage.render.wording import count
    from triage.store.catalogue import Catalogue

    for option, address in (("--base-url", base_url), ("--tool-url", tool_url)):
        if address and not is_web_address(address):
            raise BadInput(f"{option} {address}: expected an http or https address.")
    settings = load_settings(Path.cwd())
    settings = replace(
        settings,
        site=out or settings.site,
        site_url=base_url or settings.site_url,
        site_tool_url=tool_url or settings.site_tool_url,
    )
    with _database() as database:
        known = Catalogue(settings.db, left_out=not catalogue)
        if refresh:
            from triage.cli.names import read_names

            read_names(covered(settings.scenarios, known))
        written = write_site(settings, database, known, Publisher(settings, include or ()))
    parts = [
        count(number, noun) for number, noun in zip(written, ("bug", "table", "set"), strict=True) if number
    ]
    shown = [text(f"Wrote {settings.site / 'index.html'} with {', '.join(parts) or 'no bugs'}.")]
    report({"schema": 1, "out": str(settings.site), **written._asdict()}, shown, as_json=as_json)


@commands.command("list")
def list_(as_json: Json = False) -> None:
    """List what is stored: known bugs, and answers to your own questions."""
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.render.terminal import show_stored
    from triage.store.inventory import list_stored

    with _database() as database:
        stored = list_stored(database)
    report({"schema": 1, "stored": list(map(plain, stored))}, show_stored(stored), as_json=as_json)


@commands.command()
def forget(
    names: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="As `triage list` shows them.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Forget all that is stored.")] = False,
    as_json: Json = False,
) -> None:
    """Remove answers and their runs from the database. No scenario's file is touched."""
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.render.terminal import text
    from triage.render.wording import count
    from triage.store import inventory

    if bool(names) == everything:
        raise BadInput("Name what to forget, as `triage list` shows it, or else give: triage forget --all")
    with _database() as database:
        gone = inventory.forget(database, names or [each.id for each in inventory.list_stored(database)])
    shown = [text(f"Forgot {each.id} and its {count(each.observations, 'run')}.") for each in gone]
    report(
        {"schema": 1, "forgotten": list(map(plain, gone))},
        shown or [text("Nothing was stored.")],
        as_json=as_json,
    )


@commands.command()
def export(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="By default, standard output.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The same as FILE.")] = None,
    include: Include = None,
    as_json: Json = False,
) -> None:
    """Write the known bugs, the tables and their runs as JSON lines."""
    import sys

    from triage.cli.output import report
    from triage.model.files import check_replaceable, replacing_file
    from triage.model.settings import load_settings
    from triage.privacy.export import exported
    from triage.privacy.publisher import Publisher
    from triage.render.terminal import text
    from triage.store.transfer import write_export

    file, settings = file or out, load_settings(Path.cwd())
    with _database() as database:
        records = exported(database, Publisher(settings, include or ()), settings.scenarios)
        if file is None or str(file) == "-":
            write_export(sys.stdout.buffer, *records)
            return
        if file.exists() and file.samefile(database.path):
            raise BadInput(f"{file} is the database itself. Name another file.")
        check_replaceable(file, b'{"version-triage-export"', "an export")
        with replacing_file(file) as stream:
            counts = write_export(stream, *records)
    report({"schema": 1, **counts._asdict()}, [text(f"Wrote {counts} to {file}.")], as_json=as_json)


@commands.command("import")
def import_(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="What `export` wrote.")],
    as_json: Json = False,
) -> None:
    """Merge exported results into the database, in any order and any number of times."""
    from triage.cli.output import report
    from triage.render.terminal import text
    from triage.store.transfer import import_results

    with _database() as database:
        counts = import_results(database, files)
    report({"schema": 1, **counts._asdict()}, [text(f"Added {counts}.")], as_json=as_json)
