"""Bad input exits 2 and names the cause. An ordinary file is read however it was saved."""

import codecs
import re

import pytest

from triage.model.errors import BadInput
from triage.model.scenario import load_scenario
from triage.model.settings import load_settings

HEADER = '# /// script\n# dependencies = ["lib==1.0"]\n{}# ///\nimport lib\nlib.work()\n'


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("import lib\n", "bug.py:1: the script has no header"),
        ("# /// script\n# dependencies = []\nimport lib\n", "bug.py:1: the header is not closed"),
        (HEADER.format("") * 2, "bug.py:6: a second"),
        (HEADER.format("# title = \n"), "bug.py:3: not valid TOML"),
        (HEADER.format("# [tool.triage]\n# timeuot = 3\n"), "bug.py:4: unknown key .*Did you mean 'timeout'"),
        (HEADER.format("# [tool.traige]\n"), "bug.py:3: unknown key .*Did you mean 'triage'"),
        (HEADER.format("# [tool.triage]\n# symptom = { message = '(' }\n"), "bug.py:4: .*regular expression"),
        (HEADER.format("# [tool.triage]\n# gpu = 'yes'\n"), "bug.py:4: .*'stand-in'"),
        (HEADER.format("# [tool.uv]\n# exclude-newer = 'lately'\n"), "bug.py:4: .*not a date"),
        (HEADER.format("").replace("==", "=!"), "bug.py:2: .*not a requirement"),
    ],
)
def test_a_bad_header_is_named_with_its_line(tmp_path, text, complaint):
    (tmp_path / "bug.py").write_text(text)
    with pytest.raises(BadInput, match=complaint):
        load_scenario(tmp_path / "bug.py")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("lib==", "LIB == ").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("# ", "#\xa0").encode(),
    ],
)
def test_a_script_is_the_same_however_it_was_saved(tmp_path, save):
    (tmp_path / "plain.py").write_text(HEADER.format(""))
    (tmp_path / "saved.py").write_bytes(save(HEADER.format("")))
    plain, saved = (load_scenario(tmp_path / name) for name in ("plain.py", "saved.py"))
    assert (saved.code_digest, saved.dependency_names) == (plain.code_digest, plain.dependency_names)


@pytest.mark.parametrize(
    ("dependency", "arguments", "complaint"),
    [
        ("lbi==1.0", "bisect bug", "bug.py:2: no package named 'lbi'"),
        ("lib==1.7", "bisect bug", "bug.py:2: lib has no release 1.7. Nearest: 1.1"),
        ("lib==1.0", "bisect bugg", "Did you mean 'bug'?"),
        ("lib==1.0", "bisect bug --range >=9", "no release of lib matches"),
        ("lib==1.0", "bisect bug --range newest", "expected a version specifier"),
        ("lib==1.0", "bisect bug --package libb", "Did you mean 'lib'?"),
        ("lib==1.0", "run bug --pin lib", "expected PACKAGE==VERSION"),
        ("lib==1.0", "run bug --workaround none", "has no workaround 'none'"),
        ("lib==1.0", "run bug --find-links missing", "does not exist"),
        ("lib==1.0", "blame bug --good yesterday", "neither a file nor a date"),
        ("lib==1.0", "matrix --shard 4/3", "expected I/N"),
    ],
)
def test_commands_refuse_bad_input(triage, index, dependency, arguments, complaint):
    index.history("lib", "xo")
    triage.scenario(dependency)
    assert complaint in triage.run(*arguments.split(), status=2).stderr
    assert triage.observed() == []


def test_settings_come_from_either_file_and_a_slip_is_named(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.triage]\njobs = 3\ndisk-budget = '2GB'\n")
    (tmp_path / "inner").mkdir()
    settings = load_settings(tmp_path / "inner")
    assert (settings.jobs, settings.disk_budget) == (3, 2 * 10**9)
    (tmp_path / "triage.toml").write_text("jobs = 1\n[bot]\npackage = []\n")
    with pytest.raises(
        BadInput, match=r"triage\.toml:3: unknown key 'bot\.package'\. Did you mean 'packages'"
    ):
        load_settings(tmp_path)


def test_a_scenario_is_read_in_the_encoding_that_it_declares(triage, index):
    index.history("lib", "o")
    path = triage.scenario("lib==1.0", code="print('\u0436\u0443\u043a')")
    path.write_bytes(f"# coding: koi8-r\n{path.read_text()}".encode("koi8-r"))
    assert triage.json("run", "bug")["log"].strip() == "\u0436\u0443\u043a"


def test_the_help_lists_every_command_once(triage):
    from typer.main import get_command

    from triage.cli import app

    listed = re.findall(r"^  ([a-z]+)  ", triage.run("--help").stdout, re.MULTILINE)
    assert sorted(listed) == sorted(get_command(app).commands)
