from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.findings import plant, store
from tests.support.project import Project

HOSTILE = "</script></title><script>window.hacked=1</script><img src=x onerror=window.hacked=1>]]>&\x07"
OPTIONS = ("--no-catalogue", "--include", "logs", "--base-url", "https://pages.example/sub/path")
PRIVATE_LOG = "File /home/ada/app.py\nfrom https://ada:hunter2@index.example/simple?token=hunter3"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    hostile, its_runs = plant("hostile", {"odd": "oX"}, message=HOSTILE, title=HOSTILE, log=HOSTILE)
    with closing(Project(tmp_path_factory.mktemp("site") / "project", "")) as made:
        store(
            made.db,
            plant("pair", {"lib": "-..-.ooxX.xoc", "addon": "xXo"}, log=PRIVATE_LOG),
            plant("long", {"lib": "o" * 130 + "X" + "." * 127 + "xo"}, message="cannot add 3 to 'depth'"),
            (replace(hostile, issues=("javascript:window.hacked=1", "https://forge.example/1")), its_runs),
        )
        made.run("site", *OPTIONS)
        yield made


@pytest.fixture
def site(project):
    return project.folder / "site"


@pytest.fixture
def visit(open_page, site):
    return lambda name, **options: open_page(site / f"{name}.html", **options)
