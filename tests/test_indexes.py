"""Reaching an index in each way that uv does."""

import base64
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.index import Index
from tests.support.serving import Response
from triage.model.header import parse_cutoff
from triage.releases.logins import proxy_for
from triage.releases.user_sources import user_sources


@pytest.fixture
def locked(triage, index):
    index.history("lib", "x")
    triage.scenario("lib==1.0")
    expected = "Basic " + base64.b64encode(b"me:hunter2").decode()
    index.interfere = lambda request: (
        None if request.headers.get("authorization") == expected else Response(401)
    )
    return triage


@pytest.mark.parametrize(
    "text", ["machine 127.0.0.1 login me password hunter2", "default login me password hunter2"]
)
def test_a_netrc_that_others_may_read(locked, text):
    locked.write("home/.netrc", text).chmod(0o644)
    assert locked.json("run", "bug")["outcome"] == "bug"


def test_a_login_that_uv_has_stored(locked, index):
    locked.uv("auth", "login", index.url, "--username", "me", "--password", "hunter2")
    assert locked.json("run", "bug")["outcome"] == "bug"


@pytest.mark.slow
def test_a_password_in_the_keyring(locked, index):
    locked.write("bin/keyring", '#!/bin/sh\n[ "$3" = me ] && echo hunter2').chmod(0o755)
    variables = {
        "PATH": f"{locked.folder / 'bin'}:{locked.env['PATH']}",
        "UV_KEYRING_PROVIDER": "subprocess",
        "UV_DEFAULT_INDEX": index.url.replace("//", "//me@"),
    }
    assert locked.json("run", "bug", env=variables)["outcome"] == "bug"


def test_a_socks_proxy_and_ipv6_exceptions_do_not_stop_it(triage, index):
    index.history("lib", "x")
    triage.scenario("lib==1.0")
    with closing(Index()) as unused:
        proxy = unused.url.replace("http", "socks5").removesuffix("/simple")
        variables = {"ALL_PROXY": proxy, "NO_PROXY": "[::1],fd00::/8,127.0.0.0/8"}
        assert triage.json("run", "bug", env=variables)["outcome"] == "bug"


@pytest.mark.parametrize(
    ("host", "is_proxied"),
    [("[fd00::1]", False), ("a.inside.test", False), ("[fe00::1]", True), ("outside.test", True)],
)
def test_which_hosts_go_through_the_proxy(monkeypatch, host, is_proxied):
    monkeypatch.setenv("https_proxy", "socks5://proxy.test:1080")
    monkeypatch.setenv("no_proxy", "::1,fd00::/8,.inside.test")
    assert proxy_for(f"https://{host}/simple/") == ("socks5://proxy.test:1080" if is_proxied else None)


@pytest.mark.slow
def test_a_private_name_never_comes_from_the_public_index(triage, index):
    index.publish("lib", "1.0", "o")
    with closing(Index()) as private:
        private.publish("lib", "1.0", "x")
        source = '[tool.uv.sources]\nlib = { index = "own" }'
        triage.scenario(
            "lib==1.0",
            top=f'[[tool.uv.index]]\nname = "own"\nurl = "{private.url}"\nexplicit = true\n{source}',
        )
        assert triage.json("run", "bug")["outcome"] == "bug"
    triage.scenario("lib==1.0", top=source)
    assert "no [[tool.uv.index]]" in triage.run("run", "bug", status=2).stderr
    assert not any("lib" in path for path in index.requests)


def test_offline_asks_the_index_nothing(triage, index):
    index.history("lib", "x")
    triage.scenario("lib==1.0")
    assert "UV_OFFLINE" in triage.run("run", "bug", env={"UV_OFFLINE": "1"}, status=3).stderr
    triage.run("run", "bug")
    index.requests.clear()
    assert triage.json("run", "bug", env={"UV_OFFLINE": "1"})["outcome"] == "bug"
    assert index.requests == []


@pytest.mark.parametrize(("text", "days"), [("7 days", 7), ("1 week 2 days", 9), ("P7D", 7), ("PT48H", 2)])
def test_exclude_newer_may_be_an_age(text, days):
    assert (datetime.now(UTC) - parse_cutoff(text)) // timedelta(days=1) == days


def test_the_torch_backend_is_read_from_uvs_variable(monkeypatch, tmp_path):
    monkeypatch.setenv("UV_TORCH_BACKEND", "cpu")
    assert user_sources(tmp_path).torch_backend == "cpu"


def test_a_lock_files_markers_go_by_the_python_that_is_named(triage, index, two_pythons):
    oldest, newest = two_pythons
    index.history("lib", "ox")
    entry = (
        '[[package]]\nname = "lib"\nversion = "{}"\nresolution-markers = ["python_full_version {} \'{}\'"]\n'
    )
    triage.write(
        "old/uv.lock", f"version = 1\n{entry.format('1.0', '<', newest)}{entry.format('1.1', '>=', newest)}"
    )
    triage.scenario("lib==1.1")
    for python, version in ((oldest, "1.0"), (newest, "1.1")):
        assert triage.json("lock", "bug", "--env", "old/uv.lock", "--python", python)["requirements"] == [
            f"lib=={version}"
        ]
