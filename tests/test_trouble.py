"""What is not a release's doing is not stored, and what is stored can be overturned."""

import socket

import pytest

from tests.support.packages import project
from tests.support.project import CALLS_LIB, ranges
from tests.support.serving import Response, Server

ANSWER = [("1.1", "1.2", "1.3", "1.4")]


@pytest.fixture(autouse=True)
def published(index):
    index.history("lib", "ooxxoo")


@pytest.mark.slow
@pytest.mark.parametrize(
    "trouble",
    [
        "import os; os.kill(os.getpid(), 15)",
        "import os; os.kill(os.getpid(), 2)",
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**5,) * 2); open('a', 'wb', 0).writelines([bytes(10**5)] * 2)",
        "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30)); [open(__file__) for _ in range(99)]",
        "bytes(10**15)",
        "raise OSError('429 Client Error: Too Many Requests for url: hub')",
        "raise OSError('CUDA_HOME environment variable is not set.')",
    ],
)
def test_trouble_is_no_outcome_and_is_not_stored(triage, tmp_path, trouble):
    (flag := tmp_path / "trouble").touch()
    triage.scenario(
        "lib==1.2", code=f"import os\nif os.path.exists({str(flag)!r}):\n    {trouble}\n{CALLS_LIB}"
    )
    assert triage.json("bisect", "bug")["verdict"] == "inconclusive"
    assert triage.observed() == []
    flag.unlink()
    assert ranges(triage.json("bisect", "bug")) == ANSWER


@pytest.mark.slow
def test_tests_whose_service_is_down_are_not_the_bug(triage, index):
    index.mirror("pytest")
    triage.virtualenv("lib==1.2", "pytest")
    with socket.socket() as service:
        service.bind(("127.0.0.1", 0))
        connects = f"socket.create_connection({service.getsockname()})"
        triage.write("test_it.py", f"import lib, socket\ndef test_it():\n    {connects}\n    lib.work()")
        down = triage.json("bisect", "--", "pytest")
        assert (down["verdict"], down["probes"]) == ("inconclusive", 1)
        service.listen(99)
        assert ranges(triage.json("bisect", "--", "pytest")) == ANSWER


def test_a_declared_refusal_is_believed(triage, index):
    index.publish("lib", "2.0", "def work():\n    raise ConnectionRefusedError('wrong port')")
    triage.scenario("lib==2.0", options='symptom = { exception = "ConnectionRefusedError" }')
    assert triage.json("run", "bug")["outcome"] == "bug"


@pytest.mark.slow
def test_a_newer_run_overturns_the_older_ones_for_good(triage):
    answer = [b"broken"]
    service = Server(lambda request: Response(200, answer[0]))
    code = f"from urllib.request import urlopen\nint(urlopen({service.url!r}).read())\n{CALLS_LIB}"
    triage.scenario("lib==1.2", code=code)
    assert "may be the script's or the machine's" in triage.json("bisect", "bug")["headline"]
    answer[0] = b"1"
    assert "ended otherwise" in triage.run("run", "bug").stdout
    first, second = triage.json("bisect", "bug"), triage.json("bisect", "bug")
    service.close()
    assert first["headline"] == second["headline"] == "broke in lib 1.2; fixed by lib 1.4"
    assert second["probes"] + second["repeats"] == 0


def test_an_error_page_with_status_200_is_not_believed_or_kept(triage, index):
    index.publish("base", "1.0", day=0)
    index.publish("lib", "2.0", "o", requires=["base"])
    triage.scenario("lib==1.2")
    page = Response(200, b"<html>Down for maintenance</html>", {"Content-Type": "text/html"})
    for name in ("lib", "base"):
        index.interfere = lambda request, name=name: page if request.path == f"/simple/{name}/" else None
        assert "lists no releases" in triage.run("run", "bug", "--pin", "lib==2.0", status=3).stderr
    index.interfere = lambda request: None
    assert triage.json("run", "bug", "--pin", "lib==2.0")["outcome"] == "pass"


@pytest.mark.slow
@pytest.mark.parametrize(
    "read",
    [
        '(Path(__file__).parent / "data" / "in.txt").read_text()',
        'open("./data/in.txt").read()',
        'open(f"{Path(__file__).parent}/data/in.txt").read()',
        '"".join(each.read_text() for each in Path().glob("*/*.txt"))',
        'open("../scenarios/data/in.txt").read()',
        'Path("ELSEWHERE").read_text()',
    ],
)
def test_a_scenario_has_its_data_and_an_edit_is_noticed(triage, tmp_path, read):
    elsewhere = tmp_path / "elsewhere.txt"
    condition = read.replace("ELSEWHERE", str(elsewhere))
    triage.scenario(
        "lib==1.2", code=f"from pathlib import Path\nimport lib\nif {condition} == 'go':\n    lib.work()"
    )
    for text, outcome in (("stop", "pass"), ("go", "bug")):
        triage.write("scenarios/data/in.txt", text)
        elsewhere.write_text(text)
        finding = triage.json("bisect", "bug", "--range", "==1.2")
        assert finding["reporter"]["cell"]["outcome"] == outcome


@pytest.mark.slow
def test_a_file_that_could_not_be_foreseen_is_asked_for(triage):
    triage.write("scenarios/abc", "")
    triage.scenario("lib==1.2", code=f"open('cba'[::-1])\n{CALLS_LIB}")
    assert 'folder = "."' in triage.run("bisect", "bug", status=2).stderr
    triage.scenario("lib==1.2", code=f"open('cba'[::-1])\n{CALLS_LIB}", options='folder = "."')
    assert ranges(triage.json("bisect", "bug")) == ANSWER


def test_an_edited_local_project_is_built_again(triage):
    source = '[tool.uv.sources]\nmine = { path = "../mine" }'
    triage.scenario("mine", code="import mine", top=source)
    for code, outcome in (("", "pass"), ("1 / 0", "bug")):
        for name, text in project("mine", "1.0", code).items():
            path = triage.folder / "mine" / name
            if not path.exists() or name.startswith("mine/"):
                triage.write(f"mine/{name}", text)
        assert triage.json("run", "bug")["outcome"] == outcome


@pytest.mark.slow
@pytest.mark.parametrize(
    "what",
    ["sys.prefix", "os.path.dirname(os.path.dirname(os.path.dirname(sys.prefix)))"],
    ids=["virtualenv", "cache"],
)
def test_a_cache_that_is_removed_during_a_probe_is_not_the_bug(triage, tmp_path, what):
    (once := tmp_path / "once").touch()
    removes = f"if os.path.exists({str(once)!r}):\n    os.remove({str(once)!r})\n    shutil.rmtree({what})"
    triage.scenario("lib==1.2", code=f"import os, shutil, sys\n{removes}\n{CALLS_LIB}")
    triage.start("bisect", "bug").wait()
    assert triage.query("SELECT * FROM observations WHERE errors LIKE '%ModuleNotFound%'") == []
    assert ranges(triage.json("bisect", "bug")) == ANSWER
