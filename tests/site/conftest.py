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
def visit(browser, site):
    contexts, trouble = [], []

    def open_page(name, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        page.goto((site / f"{name}.html").as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []
