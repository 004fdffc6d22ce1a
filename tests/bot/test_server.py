"""`triage bot serve` on loopback."""

import pytest

from tests.bot.conftest import CURE, KNOWN
from tests.bot.openapi import official_payload
from tests.support.deliveries import deliver
from tests.support.project import wait_until


def test_only_a_signed_delivery_of_a_sane_size_is_taken(forge, serve):
    _, client = serve()
    thread = forge.open(KNOWN)
    payload = official_payload(forge.payload(thread)) if forge.kind == "github" else forge.payload(thread)
    assert client.post("/webhook", json=payload).status_code == 401
    assert deliver(client, payload, "a", "another secret").status_code == 401
    assert deliver(client, payload | {"padding": "x" * 2_000_000}, "b").status_code == 413
    assert deliver(client, 7, "c").status_code == 400
    assert deliver(client, {"zen": "A ping."}, "d").status_code == 200
    assert client.get("/health").json() == {"status": "ok", "events": {}}
    assert deliver(client, payload, "e").status_code == 202
    assert CURE in wait_until(lambda: thread.said)[0]


def test_a_server_without_a_secret_does_not_start(triage, gitlab):
    assert (
        "TRIAGE_WEBHOOK_SECRET"
        in triage.run("bot", "serve", status=2, env={"TRIAGE_WEBHOOK_SECRET": ""}).stderr
    )


@pytest.mark.slow
def test_a_thousand_deliveries_with_duplicates_and_a_kill_give_each_issue_one_comment(triage, gitlab, serve):
    threads = [gitlab.open(KNOWN) for _ in range(100)]
    server, client = serve()
    for number in range(1000):
        if number == 500:
            server.kill()
            server.wait()
            server, client = serve()
        # Each issue's deliveries come together, so those before the kill get no second chance.
        assert deliver(client, gitlab.payload(threads[number // 10]), str(number // 2)).status_code == 202
    wait_until(lambda: "pending" not in client.get("/health").json()["events"])
    assert triage.query("SELECT state, count(*) FROM events WHERE id LIKE 'delivery%' GROUP BY 1") == [
        ("done", 500)
    ]
    assert [len(thread.said) for thread in threads] == [1] * 100
