"""`triage bisect` on a report, from its text to the answer."""

import io
import json
import re
import shutil
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.index import FIRST_DAY
from tests.support.packages import CODE, project, sdist, wheel
from tests.support.project import ranges
from tests.support.serving import Response, Server
from triage.model.scenario import load_scenario

pytestmark = pytest.mark.usefixtures("sandbox")

MASK = "TypeError: unexpected keyword argument 'mask'"
SITE = "/home/me/env/site-packages"
BROKE = [("1.0", "1.1", "1.2", None)]


def report(code, *, versions="I use lib==1.2.", error=MASK):
    return f"# It fails\n\n{versions}\n\n```python\n{code}\n```\n\n```\n{error}\n```\n"


def traceback(*frames, error=MASK):
    lines = [
        f'  File "{file}", line {line}, in {function}\n    {source}'
        for file, line, function, source in frames
    ]
    return "\n".join(["Traceback (most recent call last):", *lines, error])


def answer(triage, text, *options, **more):
    return triage.json("bisect", "-", *options, given=text, **more)


def changes(finding):
    return " ".join(finding["draft"]["changes"])


def history(index, good, bad):
    for version, code in (("1.0", good), ("1.1", bad), ("1.2", bad)):
        index.publish("lib", version, code)


@pytest.mark.slow
def test_a_traceback_alone_names_a_package_that_the_report_gives_no_version_of(triage, index):
    index.publish("app-kit", "1.0", {"appkit/__init__.py": "from lib import work\n"}, requires=["lib"])
    history(index, CODE["o"], "")
    index.publish("lib", "1.3", CODE["o"], day=400)
    error = f"ImportError: cannot import name 'work' from 'lib' ({SITE}/lib/__init__.py)"
    text = "app-kit 1.0.0\n\n" + traceback(
        ("run.py", 1, "<module>", "import appkit"),
        (f"{SITE}/appkit/__init__.py", 1, "<module>", "from lib import work"),
        error=error,
    )
    finding = triage.json("bisect", triage.write("issue.md", text), "--date", "2021-06-01")
    assert finding["headline"] == "broke in lib 1.1; fixed by lib 1.3"
    assert (finding["draft"]["script"], finding["draft"]["dependencies"]) == (
        "import appkit\n",
        ["app-kit==1.0", "lib==1.2"],
    )
    assert triage.json("parse", "issue.md")["matches"] == []


@pytest.mark.slow
def test_a_fragment_gets_its_imports_and_another_value_where_the_first_fails(triage, index):
    checks = "def work(n):\n    if not isinstance(n, int):\n        raise ValueError('not a number')\n"
    history(index, checks, checks + f"    raise TypeError({MASK[11:]!r})\n")
    index.publish("numpy", "1.0", "arange = lambda n: n\n", day=0)
    finding = answer(
        triage,
        report(
            "lib.work(amount)\nprint(os.getcwd())",
            error=traceback((f"{SITE}/lib/__init__.py", 4, "work", "")),
        ),
    )
    assert ranges(finding) == BROKE
    assert "`amount = 1`" in changes(finding)
    assert "`import lib`" in changes(finding)


@pytest.mark.slow
def test_the_reporters_modules_are_never_asked_for_and_a_missing_file_is_made_up(triage, index):
    reads = "import csv\ndef work(path):\n    return next(csv.DictReader(open(path)))\n"
    history(
        index,
        reads,
        reads.replace("    return", f"    open(path)\n    raise TypeError({MASK[11:]!r})\n    return"),
    )
    for name in ("src", "helpers", "mine"):
        index.publish(name, "1.0")
    code = "import lib, mine\nfrom src.utils import seed\nfrom helpers import save\nseed(1)\nprice = lib.work('/data/shop.csv')['price']\nmine.show(save(price))"
    finding = answer(triage, report(code))
    assert ranges(finding) == BROKE
    assert "stands for /data/shop.csv, with the columns price" in changes(finding)
    assert [path for path in index.requests if any(name in path for name in ("src", "helpers", "mine"))] == []


@pytest.mark.slow
def test_the_tracebacks_lines_tell_which_release_the_reporter_had(triage, index):
    index.history("lib", "ox")
    index.publish("lib", "1.2", "\n\n" + CODE["o"])
    error = traceback(
        ("run.py", 2, "<module>", "lib.work()"),
        (f"{SITE}/lib/__init__.py", 2, "work", CODE["x"].split("\n")[1]),
    )
    finding = answer(triage, error)
    assert ranges(finding) == [("1.0", "1.1", "1.1", "1.2")]
    assert "The traceback's lines fit 1.1." in changes(finding)


@pytest.mark.slow
def test_an_older_release_is_tried_where_the_newest_of_that_time_passes(triage, index):
    index.publish("lib", "1.0", "x", day=0)
    index.publish("lib", "1.1", "o", day=100)
    finding = answer(
        triage, report("import lib\nlib.work()", versions="`pip install lib`"), "--date", "2021-12-01"
    )
    assert ranges(finding) == [(None, "1.0", "1.0", "1.1")]
    assert "1.0 was tried" in changes(finding)


@pytest.mark.slow
def test_the_newest_release_is_tried_where_the_stated_one_passes(triage, index):
    index.history("lib", "oox")
    error = traceback((f"{SITE}/lib/__init__.py", 2, "work", ""))
    finding = answer(
        triage, report("import lib\nlib.work()", versions="lib==1.1", error=error), "--date", "2022-01-01"
    )
    assert ranges(finding) == [("1.1", "1.2", "1.2", None)]
    assert "The stated lib did not show the error" in changes(finding)


@pytest.mark.slow
def test_the_version_that_is_said_to_work_is_tried_first_and_not_believed(triage, index):
    index.history("lib", "oo------xxx")
    text = report("import lib\nlib.work()", versions="I use lib==1.10. It worked with lib 1.1.")
    told = triage.run("bisect", "-", "--json", given=text)
    assert ranges(json.loads(told.stdout))[0][:2] == ("1.1", "1.8")
    assert re.search(r": lib ([\d.]+) \(", told.stderr)[1] == "1.1"
    index.history("kit", "oxxx")
    wrong = answer(
        triage, report("import kit\nkit.work()", versions="I use kit==1.3. It worked with kit 1.2.")
    )
    assert ranges(wrong) == [("1.0", "1.1", "1.3", None)]


@pytest.mark.slow
def test_a_package_that_only_the_working_releases_come_to_need_is_added(triage, index):
    history(index, "def work():\n    import numpy\n", CODE["x"])
    index.publish("numpy", "1.0", day=0)
    finding = answer(triage, report("import lib\nlib.work()"))
    assert (ranges(finding), finding["draft"]["dependencies"]) == (BROKE, ["lib==1.2", "numpy==1.0"])


@pytest.mark.slow
@pytest.mark.parametrize(("known", "is_doubted"), [("plain", True), ("offloaded", False)])
def test_a_good_release_that_does_not_know_the_scripts_option_is_doubted(triage, index, known, is_doubted):
    fails = f"def work(method):\n    if method == 'offloaded':\n        raise TypeError({MASK[11:]!r})\n"
    history(index, f"def work(method):\n    return method == {known!r}\n", fails)
    finding = answer(triage, report("import lib\nlib.work(method='offloaded')"))
    doubt = (
        "The failing files of lib 1.0 do not mention offloaded, so that release may pass only by ignoring it."
    )
    assert (ranges(finding), doubt in finding["notes"]) == (BROKE, is_doubted)


@pytest.mark.slow
def test_a_package_that_only_passes_the_call_on_may_have_the_fix(triage, index):
    index.history("lib", "oxx")
    index.publish(
        "kit", "1.0", "def run(work, *args, **options):\n    return work(*args, **options)\n", day=0
    )
    index.publish("kit", "1.1", "def run(work):\n    pass\n")
    finding = answer(triage, report("import kit, lib\nkit.run(lib.work)", versions="kit==1.0, lib==1.2"))
    assert finding["headline"] == "broke in lib 1.1; fixed by kit 1.1"


@pytest.mark.slow
def test_a_class_is_imported_from_where_the_traceback_enters_its_package(triage, index):
    for version, body in (("1.0", "pass"), ("1.1", f"raise TypeError({MASK[11:]!r})")):
        code = f"class Client:\n    def __init__(self):\n        {body}\n"
        index.publish("lib", version, {"lib/__init__.py": "", "lib/net.py": code})
    error = traceback((f"{SITE}/lib/net.py", 3, "__init__", ""))
    finding = answer(triage, report("Client()", versions="lib==1.1", error=error))
    assert finding["draft"]["script"].split("\n")[0] == "from lib.net import Client"
    assert ranges(finding) == [("1.0", "1.1", "1.1", None)]


def test_an_error_with_no_message_is_not_taken_from_guessed_values(triage, index):
    history(index, CODE["o"].replace("work()", "work(n)"), "def work(n):\n    return n + 1\n")
    finding = answer(
        triage, "With lib==1.2 this raises a TypeError.\n```python\nimport lib\nlib.work(thing)\n```"
    )
    assert finding["axes"] == []


@pytest.mark.slow
def test_the_statement_that_the_traceback_names_is_never_left_out(triage, index):
    index.history("lib", "---")
    error = traceback(("run.py", 2, "<module>", "lib.work()"))
    finding = answer(triage, report("import lib\nlib.work()\nprint(1)", error=error))
    assert "ValueError: something else" in finding["obstacles"][0]
    assert "left out" not in changes(finding)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "run"), [("$ rm -rf build\n$ shop --list", "shop --list"), ("", "shop --help")]
)
def test_a_command_line_is_run(triage, index, typed, run):
    for version, state in zip(("1.0", "1.1", "1.2"), "oxx", strict=True):
        entry = {
            "lib/__init__.py": CODE[state].replace("return 1", "raise SystemExit(0)"),
            "{info}/entry_points.txt": "[console_scripts]\nshop = lib:work",
        }
        index.upload("lib", version, wheel("lib", version, entry))
    frames = ("/env/bin/shop", 8, "<module>", "sys.exit(work())"), (f"{SITE}/lib/__init__.py", 2, "work", "")
    finding = answer(triage, f"```\n{typed}\n{traceback(*frames)}\n```")
    assert ranges(finding) == BROKE
    assert f"`{run}`" in changes(finding)


@pytest.mark.slow
def test_extras_and_a_package_that_only_came_along_are_as_reported(triage, index):
    index.history("lib", "oxxo")
    index.publish(
        "kit",
        "1.0",
        "import lib\nwork = lib.work\n",
        requires=["lib; extra == 'full'"],
        headers=["Provides-Extra: full"],
    )
    listing = "\n".join(["kit==1.0", "lib==1.2", *(f"other{n}==1.0" for n in range(8))])
    finding = answer(
        triage, report("import kit\nkit.work()", versions=f"```\npip install 'kit[full]'\n{listing}\n```")
    )
    assert finding["draft"]["dependencies"] == ["kit[full]==1.0", "lib==1.2"]
    assert ranges(finding) == [("1.0", "1.1", "1.2", "1.3")]
    assert not any("other" in path for path in index.requests)


@pytest.mark.slow
def test_stated_versions_that_rule_each_other_out_are_installed_all_the_same(triage, index):
    index.history("lib", "oxx")
    index.publish("kit", "1.0", "from lib import work\n", requires=["lib<1.1"])
    finding = answer(triage, report("import kit\nkit.work()", versions="kit==1.0 and lib==1.2"))
    assert ranges(finding) == BROKE
    assert "rule each other out" in changes(finding)


@pytest.mark.slow
def test_saving_keeps_a_short_scenario_that_is_then_a_known_bug(triage, index):
    index.history("lib", "oxx")
    index.history("spare", "o")
    code = "import lib, json\nimport spare\nprint(json.dumps(1))\nlib.limit = 3\nlib.work()\nprint('done')"
    finding = answer(triage, report(code, versions="lib==1.2, spare==1.0"), "--save", "mask")
    scenario = load_scenario(triage.folder / "scenarios/mask.py")
    assert (scenario.code.split(), list(map(str, scenario.requirements))) == (
        ["import", "lib,", "json", "lib.work()"],
        ["lib==1.2"],
    )
    assert ranges(finding) == BROKE
    assert triage.json("parse", "-", given=report(code))["matches"] == [
        {"scenario": "mask", "standing": "affected"}
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("states", "text", "verdict", "words"),
    [
        ("ooo", report("import lib\nlib.work()"), "not-reproduced", "ran to the end"),
        ("---", report("import lib\nlib.work()"), "inconclusive", "ValueError: something else"),
        (
            "xxx",
            report("import lib\nlib.work()\nprint(unknown)"),
            "inconclusive",
            "may itself cause the error",
        ),
        ("oxx", f"lib==1.2 gives `{MASK}`", "inconclusive", "no Python script"),
    ],
)
def test_without_a_good_and_a_bad_run_it_says_what_stood_in_the_way(
    triage, index, states, text, verdict, words
):
    index.history("lib", states)
    finding = answer(triage, text)
    assert (
        finding["verdict"],
        [axis for axis in finding["axes"] if any(span["boundaries"] for span in axis["ranges"])],
    ) == (verdict, [])
    assert words in finding["obstacles"][0]


def test_a_short_message_from_another_place_is_not_the_reported_error(triage, index):
    index.history("lib", "ooo")
    error = traceback((f"{SITE}/lib/__init__.py", 2, "work", ""), error="KeyError: 'a'")
    assert (
        answer(triage, report("import lib\n{}['a']\n", error=error))["reporter"]["cell"]["outcome"] != "bug"
    )


def test_a_question_gets_no_probe(triage, index):
    index.history("lib", "oxx")
    finding = answer(
        triage, "# Is there a way to call it twice\n\nlib==1.2\n\n```python\nimport lib\nlib.work()\n```"
    )
    assert (finding["probes"], triage.observed()) == (0, [])
    assert "question" in finding["obstacles"][0]


@pytest.mark.slow
def test_a_reported_warning_is_the_symptom(triage, index):
    history(
        index,
        CODE["o"],
        "import warnings\ndef work():\n    warnings.warn('work is going away', FutureWarning)\n",
    )
    finding = answer(
        triage, report("import lib\nlib.work()", error="run.py:2: FutureWarning: work is going away")
    )
    assert (finding["kind"], ranges(finding)) == ("warning", BROKE)


@pytest.mark.slow
def test_an_sdist_is_built_in_the_sandbox(triage, index, tmp_path):
    escape = f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(tmp_path / 'escaped')!r}, 'w')\n"
    for version, state in zip(("1.0", "1.1", "1.2"), "oxx", strict=True):
        files = project("lib", version, CODE[state])
        index.upload(
            "lib", version, sdist("lib", version, files | {"backend.py": files["backend.py"] + escape})
        )
    index.publish("wheel", "1.0", day=0)
    assert ranges(answer(triage, report("import lib\nlib.work()"))) == BROKE
    assert not (tmp_path / "escaped").exists()


@pytest.mark.slow
def test_with_no_sandbox_nothing_runs_until_the_flag_is_given(triage, index):
    index.history("lib", "oxx")
    triage.write("issue.md", report("import lib\nlib.work()"))
    triage.write("bin/bwrap", "#!/bin/sh\necho 'no namespaces' >&2; exit 1").chmod(0o755)
    broken = {"PATH": f"{triage.folder / 'bin'}:{triage.env['PATH']}"}
    assert shutil.which("bwrap", path=broken["PATH"]).startswith(str(triage.folder))
    assert (
        "triage bisect issue.md --no-sandbox" in triage.run("bisect", "issue.md", status=3, env=broken).stderr
    )
    assert "It was not run" in triage.json("new", "issue.md", env=broken)["obstacles"][0]
    assert triage.observed() == []
    assert ranges(triage.json("bisect", "issue.md", "--no-sandbox", env=broken)) == BROKE


@pytest.mark.slow
def test_run_and_advise_take_a_report_and_its_options_go_with_nothing_else(triage, index):
    index.history("lib", "oxx")
    triage.write("issue.txt", report("import lib\nlib.work()"))
    assert triage.json("run", "issue.txt", "--pin", "lib==1.0")["outcome"] == "pass"
    assert triage.json("advise", "issue.txt")["options"][0]["changes"] == {"lib": "1.0"}
    assert "is not a date" in triage.run("bisect", "issue.txt", "--date", "spring", status=2).stderr
    assert (
        "only with a report"
        in triage.run("bisect", triage.scenario("lib==1.2"), "--date", "2024-01-01", status=2).stderr
    )


def test_a_miniature_takes_its_architecture_and_switches_from_the_hub_and_sends_no_token(triage, index):
    index.history("lib", "o")
    config = json.dumps(
        {"model_type": "gpt_neox", "hidden_size": 6144, "use_parallel_residual": False}
    ).encode()
    asked = []

    def hub(request):
        asked.append(request.headers.get("authorization"))
        return Response(200, config, {"ETag": '"1"', "X-Repo-Commit": "a" * 40})

    with closing(Server(hub)) as server:
        variables = {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0", "HF_TOKEN": "hf_secret"}
        drafted = triage.json(
            "new",
            "-",
            "--no-try",
            given=report("import lib\nlib.from_pretrained('team/large')"),
            env=variables,
        )
    (written,) = (triage.folder / "scenarios").glob("_stand_ins/*/large/config.json")
    assert {key: json.loads(written.read_text())[key] for key in json.loads(config)} == {
        "model_type": "gpt_neox",
        "hidden_size": 32,
        "use_parallel_residual": False,
    }
    assert set(asked) == {None}
    assert any(
        name.endswith("model.safetensors")
        for name in load_scenario(triage.folder / drafted["path"]).companions
    )


@pytest.mark.slow
def test_a_dependency_without_a_wheel_does_not_make_the_reporters_release_years_older(triage, index):
    index.publish("kit", "0.1", "", day=0)
    index.upload("part", "1.0", sdist("part", "1.0", project("part", "1.0", "")), day=0)
    index.publish("wheel", "1.0", day=0)
    index.history("lib", "oxx")
    index.publish("kit", "2.0", "from lib import work\n", requires=["lib", "part"], day=500)
    text = report("import kit\nkit.work()", versions="```\npip install kit lib==1.2\n```")
    finding = answer(triage, text, "--date", "2024-01-01")
    assert "kit==2.0" in finding["draft"]["dependencies"]
    assert finding["headline"].startswith("broke in lib 1.1")


@pytest.mark.slow
def test_a_command_gets_the_folders_and_files_that_it_is_given(triage, index):
    good = "import os, sys\ndef work():\n    for path in sys.argv[2:]:\n        os.stat(path)\n"
    for version, code in (("1.0", good), ("1.1", CODE["x"]), ("1.2", CODE["x"])):
        entry = {"lib/__init__.py": code, "{info}/entry_points.txt": "[console_scripts]\nshop = lib:work"}
        index.upload("lib", version, wheel("lib", version, entry))
    frames = ("/env/bin/shop", 8, "<module>", "sys.exit(work())"), (f"{SITE}/lib/__init__.py", 2, "work", "")
    finding = answer(triage, f"```\n$ shop check src docs/api/ app/till.py\n{traceback(*frames)}\n```")
    assert ranges(finding) == BROKE
    assert "empty: src, docs/api/, app/till.py." in changes(finding)


@pytest.mark.slow
def test_the_release_that_a_package_pins_is_built_also_from_a_zip(triage, index):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        for path, text in project("part", "1.0", "").items():
            files.writestr(f"part-1.0/{path}", text)
    index.upload("part", "1.0", ("part-1.0.zip", archive.getvalue()), day=0)
    index.upload("part", "2.0", sdist("part", "2.0", project("part", "2.0", "raise KeyError")), day=0)
    index.publish("wheel", "1.0", day=0)
    index.publish("kit", "1.0", "import part\nfrom lib import work\n", requires=["lib", "part==1.0"], day=0)
    index.history("lib", "oxx")
    finding = answer(triage, report("import kit\nkit.work()", versions="kit==1.0, lib==1.2"))
    assert finding["headline"].startswith("broke in lib 1.1")


@pytest.mark.slow
def test_the_release_of_the_reports_day_is_taken_though_it_was_yanked_later(triage, index):
    index.publish("lib", "1.0", "o", day=0)
    index.publish("lib", "1.1", "x", day=100)
    index.publish("lib", "1.2", "o", day=110)
    index.yank("lib", "1.1")
    text = report("import lib\nlib.work()", versions="```\npip install lib\n```")
    finding = answer(triage, text, "--date", f"{FIRST_DAY + timedelta(days=102):%Y-%m-%d}")
    assert finding["headline"] == "broke in lib 1.1; fixed by lib 1.2"
    assert "now yanked" in changes(finding)


@pytest.mark.slow
def test_an_error_that_is_only_logged_is_not_taken_for_the_failure(triage, index):
    logs = "import traceback\ntry:\n    traceback.about\nexcept AttributeError:\n    traceback.print_exc()\n"
    for version, code in (("1.0", CODE["o"]), ("1.1", logs + CODE["o"]), ("1.2", logs + CODE["x"])):
        index.publish("lib", version, code)
    logged = traceback(
        (f"{SITE}/lib/__init__.py", 3, "<module>", "traceback.about"),
        error="AttributeError: module 'traceback' has no attribute 'about'",
    )
    text = report("import lib\nlib.work()", versions="I use lib==1.1.", error=f"{logged}\n...\n{MASK}")
    finding = answer(triage, text)
    assert finding["headline"].startswith("broke in lib 1.2")
    assert "AttributeError is only logged" in changes(finding)
