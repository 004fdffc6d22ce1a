"""The indexes that one command asks, and what it reads from their files. This needs no database and runs nothing."""

import os
import threading
from pathlib import Path

from triage.model.progress import Progress
from triage.model.settings import Settings
from triage.model.sources import Sources
from triage.process.supervisor import Supervisor
from triage.releases.evidence import Evidence
from triage.releases.http import IndexClient
from triage.releases.index import Index
from triage.releases.user_sources import pips_places, user_sources

_NO_SOURCES = Sources()
_PATIENT, _BRIEF = 30.0, 5.0


class Indexes:
    def __init__(
        self,
        settings: Settings,
        progress: Progress,
        chosen: Sources = _NO_SOURCES,
        supervisor: Supervisor | None = None,
        *,
        refresh: bool = False,
    ) -> None:
        """Without a supervisor to wait with, an index that does not answer is given up at once."""
        self.settings, self.progress = settings, progress
        self._chosen, self._refresh = chosen.over(settings.sources), refresh
        self._indexes: dict[Sources, Index] = {}
        self._opening = threading.Lock()
        pause = supervisor.pause if supervisor else None
        self._client = IndexClient(_http_timeout() or (_PATIENT if pause else _BRIEF), pause)
        self.evidence = Evidence(self._client, settings.cache / "source", pause or (lambda: None))

    def close_indexes(self) -> None:
        self.evidence.close()
        self._client.close()

    def index_for(self, own: Sources = _NO_SOURCES, *, sandboxed: bool = False) -> Index:
        # Installing happens outside the sandbox, so its subject has no say in where from, or in what is built.
        sources = self._chosen.over(Sources(buildable=self.settings.bot.sdists) if sandboxed else own)
        with self._opening:
            if sources not in self._indexes:
                ambient = user_sources(Path.cwd())
                self._indexes[sources] = Index(
                    sources.over(ambient),
                    self._client,
                    self.settings.cache / "index",
                    self.progress,
                    refresh=self._refresh,
                    usual=ambient.index_url,
                )
            return self._indexes[sources]

    def pips_places(self) -> list[str]:
        """The extra indexes and folders in pip's settings, unless triage was told which index to use."""
        return [] if self._chosen.index_url or self._chosen.no_index else pips_places(Path.cwd())


def _http_timeout() -> float:
    seconds = os.environ.get("UV_HTTP_TIMEOUT", "")
    return float(seconds) if seconds.isdecimal() else 0
