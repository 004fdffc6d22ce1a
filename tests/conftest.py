from contextlib import closing

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.forking import stop_server  # noqa: E402
from tests.support.index import Index  # noqa: E402
from tests.support.project import PATIENCE, Project, need  # noqa: E402
from tests.support.tools import program  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _forking_server():
    yield
    stop_server()


@pytest.fixture
def index():
    with closing(Index()) as served:
        yield served


@pytest.fixture
def triage(tmp_path, index):
    with closing(Project(tmp_path / "project", index.url)) as project:
        yield project


@pytest.fixture
def two_pythons(triage):
    """The oldest and the newest minor version at hand."""
    found = next(check for check in triage.json("doctor")["checks"] if check["name"] == "interpreters")
    minors = list(dict.fromkeys(version.rpartition(".")[0] for version in found["detail"].split(", ")))
    need(len(minors) > 1, "a second version of Python")
    return minors[0], minors[-1]


@pytest.fixture
def sandbox():
    from triage.model.errors import MachineFault
    from triage.probe.sandbox import check_sandbox

    try:
        check_sandbox()
    except MachineFault:
        need(False, "a working bubblewrap")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def open_page(browser):
    """Opens a file in a window of its own. The test fails if a script throws, or the page uses the network."""
    contexts, trouble = [], []

    def opened(path, **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(PATIENCE * 1000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert trouble == []
