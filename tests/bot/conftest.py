from contextlib import closing

import httpx
import pytest

from tests.bot import openapi
from tests.support.deliveries import SECRET
from tests.support.findings import MASK, plant, store
from tests.support.forges import REPOSITORY, GitHub, GitLab

KNOWN = f"old==1.1\n\n```\nTypeError: {MASK}\n```"
NEW = "I have lib==1.2.\n\n```python\nimport lib\nlib.work()\n```"
CURE = "pip install old==1.2"


@pytest.fixture
def configure(triage, index):
    """A project that knows one bug, of `old`, and may install `lib`, which has another."""
    store(triage.db, plant("known", {"old": "oXo"}))
    index.history("lib", "oxxo")

    def write(tracker, url, token="token", more="", repository=REPOSITORY):
        settings = (
            f"tracker = '{tracker}'\napi-url = '{url}'\nrepositories = ['{repository}']\npackages = ['lib']"
        )
        triage.write("triage.toml", f"[bot]\n{settings}\n{more}")
        triage.env |= {"TRIAGE_TOKEN": token, "TRIAGE_WEBHOOK_SECRET": SECRET}

    return write


@pytest.fixture
def github(configure):
    openapi.load("openapi")
    faults = []

    def conform(request, response):
        try:
            return openapi.conform(request, response)
        except Exception as fault:
            faults.append((request.path, repr(fault)[:500]))
            return response

    with closing(GitHub(conform)) as fake:
        configure(fake.kind, fake.url)
        yield fake
    assert faults == []


@pytest.fixture
def gitlab(configure):
    with closing(GitLab()) as fake:
        configure(fake.kind, fake.url)
        yield fake


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def serve(triage):
    """Starts the server, and gives its process and a client for it."""
    clients = []

    def start():
        server, address = triage.start_bot()
        clients.append(httpx.Client(base_url=address, trust_env=False, timeout=60))
        return server, clients[-1]

    yield start
    for client in clients:
        client.close()
