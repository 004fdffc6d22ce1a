"""`triage explain`, with made-up bugs."""

import pytest

from triage.intake.logs import read_log
from triage.model.errors import BadInput

ERROR = "ImportError: cannot import name 'quote' from 'parts' (/v/site-packages/parts/__init__.py)"


def through(file):
    return f'Traceback (most recent call last):\n  File "{file}", line 1, in <module>\n    from parts import quote\n{ERROR}\n'


def commands(match):
    return [option["command"] for option in match["options"]]


@pytest.mark.slow
def test_an_error_gets_its_bug_and_its_cure(planted):
    (match,) = planted.json("explain", given=through("/v/site-packages/frame/__init__.py"))["matches"]
    assert (match["scenario"], match["packages"]) == ("pair", ["frame", "parts"])
    assert match["headline"] == "broke in parts 1.1; fixed by frame 1.2"
    assert commands(match) == ["pip install frame==1.2"]
    assert planted.json("explain", "--no-catalogue", given=ERROR)["matches"] == []


def test_another_caller_is_not_told_to_upgrade_a_package_that_it_does_not_use(planted):
    text = "parts==1.2\n\n" + through("/v/site-packages/other/__init__.py")
    (match,) = planted.json("explain", given=text)["matches"]
    assert (match["packages"], commands(match)) == (["parts"], ["pip install parts==1.0"])
    assert "frame" not in match["headline"]


def test_the_cure_fits_the_active_environment_which_never_hides_a_match(planted, index):
    index.history("frame", "ooo")
    index.history("parts", "ooo")
    active = {"VIRTUAL_ENV": str(planted.virtualenv("frame==1.0", "parts==1.2"))}
    (match,) = planted.json("explain", given=ERROR, env=active)["matches"]
    assert (match["versions"], match["standing"]) == ({"frame": "1.0", "parts": "1.2"}, "inferred")
    assert commands(match) == ["pip install frame==1.2", "pip install parts==1.0"]
    planted.write("fine.txt", "frame==1.2\nparts==1.0")
    assert "does not have it" in planted.run("explain", "--env", "fine.txt", given=ERROR).stdout


@pytest.mark.parametrize(
    "text",
    [
        ERROR.replace("'quote'", "'qoute'"),
        ERROR.replace("/v/site-packages/parts/__init__.py", "/work/parts.py"),
        f"frame==1.2\nparts==1.0\n{ERROR}",
        "",
    ],
)
def test_a_look_alike_gets_no_match_and_the_command_that_would_find_out(planted, text):
    done = planted.run("explain", "--json", planted.write("error.txt", text))
    assert '"matches": []' in done.stdout
    assert "triage bisect -- COMMAND" in done.stderr


@pytest.mark.slow
def test_a_long_log_is_searched_whole(planted):
    noise = [
        f"collected item {n}" if n % 900 else f"ValueError: {chr(97 + n // 900 % 26) * (n // 900)} is bad"
        for n in range(90_000)
    ]
    lines = [
        "Successfully installed frame-1.0 parts-1.2",
        *noise[:500],
        *through("/v/site-packages/frame/__init__.py").split("\n"),
        *noise,
    ]
    log = planted.write("ci.log", "".join(f"2024-03-01T10:00:00.0000000Z {line}\n" for line in lines))
    (match,) = planted.json("explain", log)["matches"]
    assert (match["scenario"], match["versions"]) == ("pair", {"frame": "1.0", "parts": "1.2"})


def test_what_cannot_be_read_is_refused(planted):
    assert "cannot be read" in planted.run("explain", "missing.log", status=2).stderr
    assert "pipe it in" in planted.run("explain", ERROR.partition(" (")[0], status=2).stderr
    with pytest.raises(BadInput, match="2,000 different errors"):
        list(read_log("\n".join(f"KeyError: {chr(256 + n)}" for n in range(2500))))
