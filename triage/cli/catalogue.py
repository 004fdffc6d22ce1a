"""The commands that keep the catalogue."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from triage.cli.options import Include, Json, probing, workbench
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.oracle.workbench import Choices

commands = Typer(
    name="catalogue", help="List, refresh, verify and add to the known bugs.", no_args_is_help=True
)
Names = Annotated[list[str], Argument(metavar="NAME...", help="As `triage catalogue list` shows them.")]


@commands.command("list")
def list_(
    packages: Annotated[
        list[str] | None, Argument(metavar="[PACKAGE]...", help="Only the bugs of these.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the catalogue's bugs."""
    from triage.cli.output import report
    from triage.model.names import distribution
    from triage.model.settings import load_settings
    from triage.render.terminal import table, text
    from triage.render.wording import count
    from triage.store.catalogue import Catalogue

    wanted = set(map(distribution, packages or ()))
    entries = Catalogue(load_settings(Path.cwd()).db).entries.values()
    bugs = [
        {"scenario": each.scenario, "packages": each.packages, "kind": each.kind, "title": each.title}
        for each in entries
        if not wanted or wanted.intersection(each.packages)
    ]
    rows = [(text(each["scenario"], "bold"), text(each["title"])) for each in bugs]
    shown = [table(("name", "bug"), rows, unbroken=1)] * bool(rows)
    report({"schema": 1, "bugs": bugs}, [*shown, text(f"{count(len(bugs), 'bug')}.", "dim")], as_json=as_json)


@commands.command()
def refresh(
    source: Annotated[
        str | None,
        Argument(metavar="[URL]", help="A site's address or folder. By default, the setting 'site-url'."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fetch the bugs of a published site, and keep them for use without a network."""
    from triage.cli.output import report
    from triage.intake.published import read_published
    from triage.model.settings import load_settings
    from triage.render.terminal import text
    from triage.render.wording import count
    from triage.store.catalogue import Catalogue

    settings = load_settings(Path.cwd())
    if not (source := source or settings.site_url):
        raise BadInput("Name the site to refresh from: triage catalogue refresh URL")
    fetched = [each for each in read_published(source) if any(axis.ranges for axis in each.axes)]
    if not fetched:
        raise BadInput("That site has no bugs, so what was fetched before is kept.")
    Catalogue(settings.db).keep_fetched(fetched)
    total = len(Catalogue(settings.db).entries)
    shown = [text(f"Fetched {count(len(fetched), 'bug')}. The catalogue has {total:,}.")]
    report({"schema": 1, "fetched": len(fetched), "bugs": total}, shown, as_json=as_json)


@commands.command()
@probing
def verify(choices: "Choices", names: Names, as_json: Json = False) -> None:
    """Bisect entries again from an empty database. Exits 1 if a boundary differs."""
    from triage.cli.matrix import finish
    from triage.cli.output import report
    from triage.findings.agreement import disagreements
    from triage.model.errors import suggestion
    from triage.model.files import bundled
    from triage.model.scenario_folder import find_scenarios
    from triage.process.supervisor import scratch_folder
    from triage.questions.matrix import answer_all
    from triage.questions.question import Question
    from triage.render.terminal import text

    with scratch_folder() as folder, workbench(choices, database=folder / "empty.sqlite") as bench:
        entries = bench.catalogue.entries
        if unknown := next((name for name in names if name not in entries), None):
            raise BadInput(f"The catalogue has no {unknown}.{suggestion(unknown, entries)}")
        scenarios = find_scenarios(names, bundled("scenarios"))
        answers = answer_all(bench, scenarios, Question(latest=False), afresh=True)
    differences = {
        a.scenario: list(disagreements(entries[a.scenario], a.finding)) for a in answers if a.finding
    }
    shown = [
        text(f"{name}: {'; '.join(found) or 'the same boundaries'}", "bold red" if found else "")
        for name, found in differences.items()
    ]
    verified = [
        {"scenario": name, "agrees": not found, "differences": found} for name, found in differences.items()
    ]
    report({"schema": 1, "verified": verified}, shown, as_json=as_json)
    finish(answers, check=False)
    raise Exit(int(any(differences.values())))


@commands.command()
@probing
def add(
    choices: "Choices",
    names: Annotated[list[str], Argument(metavar="SCENARIO...", help="Names or paths in scenarios/.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default, db/catalogue/ of the checkout.")
    ] = None,
    include: Include = None,
    as_json: Json = False,
) -> None:
    """Answer scenarios, and write what the runs showed as entries."""
    from triage.cli.matrix import finish
    from triage.cli.output import report
    from triage.model.files import bundled
    from triage.model.scenario_folder import find_scenarios
    from triage.privacy.publisher import Publisher
    from triage.questions.matrix import answer_all
    from triage.questions.question import Question
    from triage.render.terminal import text
    from triage.store.catalogue import write_entry

    with workbench(choices) as bench:
        folder = out or bench.catalogue.folder
        if not (out or (folder.parent.parent / "pyproject.toml").exists()):
            raise BadInput("This is no checkout of version-triage. Name a folder for the entries with --out.")
        scenarios = find_scenarios(names, bench.settings.scenarios)
        if private := next((each for each in scenarios if each.options.private), None):
            raise BadInput(
                f"{private.path} is marked private. To publish it, take `private` out of its header."
            )
        answers = answer_all(bench, scenarios, Question(advise=True), afresh=True)
    # An entry for the checkout is committed together with its scenario.
    is_contributed = not out and all(
        each.path.resolve().is_relative_to(bundled("scenarios")) for each in scenarios
    )
    publisher = Publisher(bench.settings, include or (), contributing=is_contributed)
    findings = publisher.findings(each.finding for each in answers if each.finding)
    written = [each for each in findings if any(axis.ranges for axis in each.axes)]
    shown = [text(f"Wrote {write_entry(folder, each)}: {each.headline}") for each in written]
    shown += [
        text(f"Left out {each.scenario}: {each.headline}", "yellow")
        for each in findings
        if each not in written
    ]
    report({"schema": 1, "written": [each.scenario for each in written]}, shown, as_json=as_json)
    finish(answers, check=False)
