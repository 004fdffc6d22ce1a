"""An output replaces an earlier one of its kind, and no other file."""

import pytest

from tests.support.findings import plant
from triage.model.errors import BadInput
from triage.store.catalogue import Catalogue, write_entry


def test_an_export_does_not_replace_another_file(triage):
    mine = triage.write("data.json", '{"mine": 1}')
    assert "is not an export" in triage.run("export", "data.json", status=2).stderr
    assert mine.read_text() == '{"mine": 1}'
    for _ in range(2):
        triage.run("export", "runs.jsonl")


def test_the_catalogue_does_not_replace_another_file(tmp_path):
    finding, _ = plant("bug", {"lib": "oX"})
    catalogue = Catalogue(tmp_path / "results.sqlite")
    for name, write in (
        ("bug", lambda: write_entry(tmp_path, finding)),
        ("catalogue", lambda: catalogue.keep_fetched([finding])),
    ):
        write()
        write()
        (mine := tmp_path / f"{name}.json").write_text('[{"mine": 1}]')
        with pytest.raises(BadInput, match="left as it is"):
            write()
        assert mine.read_text() == '[{"mine": 1}]'
