"""Findings to a folder of static files. The same database gives the same bytes."""

import json
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2

from triage.model.files import bundled, digest
from triage.model.finding import Finding, Verdict, adapter
from triage.model.lifetimes import Lifetimes
from triage.model.pair_table import PairTable
from triage.model.sources import without_login
from triage.model.stack import StackSet
from triage.privacy.publisher import Publisher
from triage.render import pair_table as pairs
from triage.render import stack, wording
from triage.render.markdown import render_markdown
from triage.render.site import addresses, machines, matcher, names, plot
from triage.render.site.bug import BugPage
from triage.render.site.folder import replacing
from triage.render.site.packages import SYMPTOMS, Listing
from triage.render.site.pair_tables import table_data
from triage.store.findings import Announcement
from triage.store.observations import Observations
from triage.store.pair_tables import as_text
from triage.store.sets import as_text as sets_as_text

# With rows of about 500 bytes, the home page loads under 150 kB.
_ROWS_AT_HOME = 200
_FEED_ENTRIES = 100
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONSTRAINTS_HEADING = """\
# Releases that showed a bug in a scenario which names no other package as a cause.
# Use with `pip install -c constraints.txt`, or `uv pip install -c constraints.txt`.
"""


class _Writer:
    def __init__(self, folder: Path, base_url: str | None) -> None:
        self.pages: list[str] = []
        self._folder = folder
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(bundled("templates") / "site"),
            autoescape=True,
            auto_reload=False,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        base = f"{base_url.rstrip('/')}/" if base_url else ""
        self._templates.globals |= {
            "wording": wording,
            "at": addresses,
            "base": base,
            "digest": digest,
            "plot": plot,
            "status": machines.status,
            "stack": stack,
            "quote": shlex.quote,
        }

    def write(self, path: str, text: str) -> None:
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / path).write_text(text, encoding="utf-8", errors="replace")

    def data(self, path: str, value: object) -> None:
        """A script and not JSON, because a page opened from file:// may load the one and not fetch the other."""
        text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
        self.write(path, f"triageData[{json.dumps(path)}] = {text};\n")

    def render(self, template: str, path: str, **values: object) -> None:
        text = self._templates.get_template(template).render(values, root="../" * path.count("/"), path=path)
        self.write(path, _NOT_IN_XML.sub("", text) + "\n")
        if path.endswith(".html"):
            self.pages.append(path)


def build_site(
    findings: Sequence[Finding],
    announcements: Sequence[Announcement],
    observations: Observations,
    out: Path,
    base_url: str | None = None,
    tables: Iterable[PairTable] = (),
    publisher: Publisher | None = None,
    sets: Iterable[StackSet] = (),
    tool_url: str | None = None,
    lifetimes: Sequence[Lifetimes] = (),
) -> int:
    """Returns the number of bugs in it."""
    publisher = publisher or Publisher()
    findings = [each for each in findings if not each.is_private]
    public = {each.scenario for each in findings}
    announcements = [
        each._replace(headline=publisher.text(each.headline))
        for each in announcements
        if each.scenario in public
    ]
    with replacing(out) as folder:
        shutil.copytree(bundled("templates") / "site" / "assets", folder / "assets")
        writer = _Writer(folder, base_url)
        writer.write("data/findings.schema.json", machines.json_schema())
        listing = _write_bugs(writer, folder, findings, observations, publisher, has_names=bool(lifetimes))
        for path, data in names.pieces(lifetimes) if lifetimes else ():
            writer.data(path, data)
        for known in lifetimes:
            listing.packages[known.package].read = [each.version for each in known.releases]
        _write_tables(writer, folder, map(publisher.table, tables), listing)
        _write_lists(writer, listing, _write_sets(writer, list(map(publisher.stack_set, sets))))
        writer.render("about.html", "about.html", tool_url=tool_url and without_login(tool_url))
        announced = {each.scenario for each in announcements}
        entries = (
            Announcement(f.derived_at, f.scenario, publisher.text(f.headline))
            for f in findings
            if f.scenario not in announced
        )
        changes = sorted([*announcements, *entries], reverse=True)[:_FEED_ENTRIES]
        writer.render("feed.xml", "feed.xml", changes=changes)
        writer.render("sitemap.xml", "sitemap.xml", pages=sorted(writer.pages))
        writer.write(".nojekyll", "")
    return len(listing.entries)


def _write_bugs(
    writer: _Writer,
    folder: Path,
    findings: Iterable[Finding],
    observations: Observations,
    publisher: Publisher,
    *,
    has_names: bool,
) -> Listing:
    """One finding at a time, so that the logs of only one are in memory."""
    listing, signs, briefs, words, constraints, tables = Listing(), [], [], [], [], []
    with (folder / addresses.FINDINGS).open("w", encoding="utf-8") as published:
        published.write('{"schema": 1, "findings": [')
        for number, stored in enumerate(findings):
            finding = publisher.finding(stored)
            document = adapter(Finding).dump_json(finding).decode()
            published.write(f"{',' * bool(number)}\n{document}")
            runs = observations.by_id({cell.observation for cell in finding.all_cells() if cell.observation})
            seen = {id: publisher.run(run, stored.scenario, stored.script) for id, run in runs.items()}
            writer.render(
                "bug.html", addresses.bug_page(finding.scenario), finding=finding, page=BugPage(finding, seen)
            )
            writer.render(
                "badge.svg",
                addresses.badge(finding.scenario),
                finding=finding,
                text=machines.badge_text(finding),
            )
            listing.add(finding)
            if any(axis.is_telling for axis in finding.axes):
                compiled = matcher.compiled(finding)
                signs.append(compiled.sign)
                briefs.append(compiled.brief)
                words.append(compiled.words)
                writer.data(addresses.bug_data(finding.scenario), compiled.whole)
            constraints.append(machines.constraint(finding))
            tables.append(render_markdown("matrix.md", findings=[finding]))
        published.write("\n]}\n")
    writer.data("data/signs.js", {"reading": matcher.READING, "bugs": signs, "hasNames": has_names})
    writer.data("data/briefs.js", briefs)
    writer.data("data/words.js", words)
    writer.write(
        "constraints.txt", _CONSTRAINTS_HEADING + "".join(f"{line}\n" for line in constraints if line)
    )
    writer.write("compatibility.md", "\n".join(["# Compatibility\n", *tables]))
    return listing


def _write_tables(writer: _Writer, folder: Path, tables: Iterable[PairTable], listing: Listing) -> None:
    for table in tables:
        view = pairs.TableView(table)
        writer.write(addresses.table_data(table, "json"), as_text(table))
        writer.data(addresses.table_data(table, "js"), table_data(view))
        with (folder / "compatibility.md").open("a", encoding="utf-8") as markdown:
            markdown.write("\n" + render_markdown("pair_table.md", view=view, pairs=pairs, notes=()))
        listing.add_table(view)


def _write_sets(writer: _Writer, sets: Sequence[StackSet]) -> Sequence[StackSet]:
    for each in sets:
        lock = addresses.set_file(each, "txt")
        writer.write(lock, each.requirements_file)
        said = {"command": each.command, "remarks": list(stack.remarks(each)), "basis": stack.basis(each)}
        writer.data(addresses.set_file(each, "js"), {**said, "lock": lock})
    if sets:
        writer.write("data/sets.json", sets_as_text(sets))
        writer.render("sets.html", "sets.html", sets=sets)
    return sets


def _write_lists(writer: _Writer, listing: Listing, sets: Sequence[StackSet]) -> None:
    entries = listing.entries
    packages = sorted(name for name, package in listing.packages.items() if package.bugs)
    verdicts = [each for each in (*Verdict, machines.BACK) if any(entry.verdict == each for entry in entries)]
    tables = [view.table for _, pair in sorted(listing.pairs.items()) for view in pair.tables]
    lists = {
        "total": len(entries),
        "tables": tables,
        "packages": packages,
        "verdicts": verdicts,
        "sets": sets,
    }
    lists["choices"] = [
        {
            "versions": [*(each.packages.get(name, "") for name in stack.members(sets)), each.minor],
            "data": addresses.set_file(each, "js"),
        }
        for each in sets
    ]
    lists["symptoms"] = [
        each for each in SYMPTOMS.items() if any(entry.symptom == each[0] for entry in entries)
    ]
    writer.render("home.html", "index.html", entries=entries[:_ROWS_AT_HOME], **lists)
    if len(entries) > _ROWS_AT_HOME:
        writer.render("home.html", "all.html", entries=entries, **lists)
    writer.render(
        "packages.html",
        "packages.html",
        packages=sorted(listing.packages.items()),
        pairs=sorted(listing.pairs),
        with_tables={both for both, pair in listing.pairs.items() if pair.tables},
    )
    for name, package in listing.packages.items():
        writer.data(addresses.package_data(name), package.marks())
        partners = sorted(other for pair in listing.pairs if name in pair for other in pair if other != name)
        writer.render(
            "package.html", addresses.package_page(name), name=name, package=package, partners=partners
        )
    for both, pair in listing.pairs.items():
        releases = {name: listing.releases(name, pair) for name in both}
        bug_names = [addresses.slug(each.scenario) for each in pair.bugs]
        values = {"names": both, "pair": pair, "pairs": pairs, "releases": releases, "bug_names": bug_names}
        writer.render("pair.html", addresses.pair_page(*both), **values)
