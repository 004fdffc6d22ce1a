"""The site of all that is stored and bundled."""

from typing import NamedTuple

from triage.model.settings import Settings
from triage.privacy.publisher import Publisher
from triage.render.site.build import build_site
from triage.store.catalogue import Catalogue
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations
from triage.store.pair_tables import PairTables
from triage.store.sets import Sets


class Written(NamedTuple):
    bugs: int
    tables: int
    sets: int


def write_site(settings: Settings, database: Database, catalogue: Catalogue, publisher: Publisher) -> Written:
    own, folder = Findings(database), settings.scenarios
    tables, sets = PairTables(database).published(folder), Sets(database).published(folder)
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
    )
    return Written(bugs, len(tables), len(sets))
