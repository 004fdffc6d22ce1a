from contextlib import closing
from dataclasses import replace

import pytest

from tests.site.known import known_bugs
from tests.support.findings import plant
from tests.support.project import Project
from triage.store.catalogue import Catalogue


def at_import(finding, module, only=None):
    """With its bad releases, or `only` these, failing at `import module`."""

    def marked(axis):
        bad = [v for v, cell in axis.cells.items() if cell.outcome == "bug" and (not only or v in only)]
        return replace(axis, cells=axis.cells | {v: replace(axis.cells[v], unimportable=module) for v in bad})

    return replace(finding, axes=tuple(map(marked, finding.axes)))


@pytest.fixture
def planted(triage):
    """A project whose catalogue also has made-up bugs, as if fetched from a site."""
    gone = "module 'arrays' has no attribute 'old_name'"
    bugs = [
        at_import(
            plant(
                "pair",
                {"frame": "xXo", "parts": "oXx"},
                message="cannot import name 'quote' from 'parts' (parts/__init__.py)",
                exception="ImportError",
                frames=("frame/__init__.py:<module>",),
            )[0],
            "frame",
        ),
        next(finding for finding, _ in known_bugs() if finding.scenario == "two"),
        plant("gone", {"arrays": "ooXx"}, message=gone, exception="AttributeError")[0],
    ]
    Catalogue(triage.db).keep_fetched(bugs)
    return triage


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """That of a fresh installation."""
    with closing(Project(tmp_path_factory.mktemp("fresh") / "project", "")) as made:
        assert made.json("site")["bugs"] == len(Catalogue(made.db).entries)
        return made.folder / "site"
