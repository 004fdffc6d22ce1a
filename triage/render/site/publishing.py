"""The site of all that is stored and bundled."""

from pathlib import Path
from typing import NamedTuple

from triage.findings.builds import family
from triage.model.pins import PYTHON
from triage.model.settings import Settings
from triage.privacy.publisher import Publisher
from triage.render.site.build import build_site
from triage.store.catalogue import Catalogue
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.lifetimes import LifetimeFiles
from triage.store.observations import Observations
from triage.store.pair_tables import PairTables
from triage.store.sets import Sets, bundled_sets


class Written(NamedTuple):
    bugs: int
    tables: int
    sets: int


def covered(scenarios: Path, catalogue: Catalogue) -> list[str]:
    """The packages whose names the site has. Those of the user's own scenarios may be private."""
    entries, sets = catalogue.published((), scenarios), bundled_sets(scenarios)
    named = {family(axis.package) for each in entries for axis in each.axes} - {PYTHON}
    return sorted(named.union(*(each.packages for each in sets))) if catalogue.entries else []


def write_site(settings: Settings, database: Database, catalogue: Catalogue, publisher: Publisher) -> Written:
    own, folder = Findings(database), settings.scenarios
    tables, sets = PairTables(database).published(folder), Sets(database).published(folder)
    lifetimes = map(LifetimeFiles(settings.cache).get, covered(folder, catalogue))
    bugs = build_site(
        catalogue.published(own.current(), folder),
        own.announcements(),
        Observations(database),
        settings.site,
        settings.site_url,
        tables,
        publisher,
        sets,
        settings.site_tool_url,
        list(filter(None, lifetimes)),
    )
    return Written(bugs, len(tables), len(sets))
