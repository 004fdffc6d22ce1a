"""A learned symptom knows its bug again, and no other."""

import pytest

from tests.support.project import ranges
from triage.model.symptom import gist


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "forward() got an unexpected keyword argument 'a'",
            "Layer.forward() got an unexpected keyword argument 'a'",
        ),
        ("f() got an unexpected keyword argument 'a'", "g() got an unexpected keyword argument 'a'"),
        ("cannot open /tmp/a/b.txt", "cannot open /var/c.txt"),
        ("<Thing at 0x7f01> has 3 rows", "<Thing at 0x5a22ff> has 12 rows"),
        ("no attribute 'a'", "no attribute 'a'. Did you mean: 'b'?"),
    ],
)
def test_what_varies_between_runs_does_not_count(one, other):
    assert gist("TypeError", one) == gist("TypeError", other)


@pytest.mark.parametrize(("one", "other"), [("keyword 'a'", "keyword 'b'"), ("no 'conv1'", "no 'conv2'")])
def test_quoted_names_count(one, other):
    assert gist("TypeError", one) != gist("TypeError", other)


def test_the_scripts_own_check_is_known_by_its_statement(triage, index):
    for version, values in (("1.0", "0, 4"), ("1.1", "1, 4"), ("1.2", "1, 5"), ("1.3", "1, 'six'")):
        index.publish("lib", version, f"ready, value = {values}")
    triage.scenario(
        "lib==1.2", code="import lib\nassert lib.ready\nassert lib.value == 4, f'got {lib.value}'"
    )
    finding = triage.json("bisect", "bug", "--full")
    assert ranges(finding) == [("1.1", "1.2", "1.3", None)]
    assert finding["axes"][0]["cells"]["1.0"]["outcome"] == "other"
