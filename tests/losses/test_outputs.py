"""What triage writes takes the place of nothing else."""

import os
import sqlite3
from contextlib import closing

import pytest

from triage.model.errors import BadInput
from triage.model.files import check_replaceable, replacing_file, write_atomically
from triage.render.site.folder import replacing
from triage.store.database import Database


def test_a_replaced_file_keeps_its_link_and_its_mode(tmp_path):
    (file := tmp_path / "file").write_text("old")
    file.chmod(0o600)
    (link := tmp_path / "link").symlink_to("file")
    write_atomically(link, b"new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    (file := tmp_path / "file").write_text("old")
    with pytest.raises(TypeError), replacing_file(file) as stream:
        stream.writelines([b"half", None])
    assert (os.listdir(tmp_path), file.read_text()) == (["file"], "old")


def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"new")
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


@pytest.mark.parametrize("arguments", [("matrix", "--junit"), ("grid", "bug", "--out")])
def test_a_script_is_not_replaced_by_an_output(triage, arguments):
    script = triage.scenario("lib==1.0")
    before = script.read_text()
    assert "left as it is" in triage.run(*arguments, script, status=2).stderr
    assert script.read_text() == before


def test_only_an_earlier_output_may_be_replaced(tmp_path):
    (file := tmp_path / "report.xml").write_text("<testsuite/>")
    check_replaceable(file, b"<", "a report")
    with pytest.raises(BadInput, match="is not a table"):
        check_replaceable(file, b"{", "a table")


def test_a_site_does_not_replace_a_file_that_the_user_added(tmp_path):
    with replacing(out := tmp_path / "site") as draft:
        (draft / "index.html").write_text("first")
    (out / "sitemap.xml").write_text("mine")
    with pytest.raises(BadInput, match=r"sitemap\.xml, which triage did not write"), replacing(out) as draft:
        (draft / "sitemap.xml").write_text("generated")
    assert [(out / name).read_text() for name in ("index.html", "sitemap.xml")] == ["first", "mine"]


@pytest.mark.parametrize("mark", ["application_id", "user_version"])
def test_another_programs_database_with_no_table_yet_is_refused(tmp_path, mark):
    with closing(sqlite3.connect(file := tmp_path / "theirs.db")) as connection:
        connection.execute(f"PRAGMA {mark} = 7")
    before = file.read_bytes()
    with pytest.raises(BadInput, match="another program's database"):
        Database(file)
    assert file.read_bytes() == before
