"""`triage new`: from a report to a scenario."""

from triage.model.scenario import load_scenario

REPORT = """# work() rejects the mask

I use {version}.

```python
import lib
{code}
```

TypeError: unexpected keyword argument 'mask'
"""


def test_a_draft_reproduces_the_report_and_never_replaces_another_file(triage, index, sandbox):
    index.history("lib", "oxo")
    triage.write("report.md", REPORT.format(version="lib==1.1", code="lib.work()"))
    drafted = triage.json("new", "report.md")
    assert (drafted["outcome"], drafted["obstacles"]) == ("bug", [])
    scenario = load_scenario(triage.folder / drafted["path"])
    assert (scenario.name, scenario.symptom.exception) == ("work_rejects_the_mask", "TypeError")
    scenario.path.write_text("edited")
    assert "exists already" in triage.run("new", "report.md", status=2).stderr
    assert scenario.path.read_text() == "edited"


def test_a_draft_says_what_was_replaced_and_dates_what_is_not_stated(triage, index):
    index.history("lib", "oxo")
    index.history("pyyaml", "o")
    code = "import yaml, unheard_of\nlib.from_pretrained('some/model').cuda()"
    report = REPORT.format(version="the latest lib", code=code)
    drafted = triage.json("new", "-", "--date", "2021-01-25", "--no-try", given=report)
    assert list(map(str, load_scenario(triage.folder / drafted["path"]).requirements)) == [
        "lib==1.1",
        "pyyaml==1.0",
    ]
    for words in (
        "stands for some/model",
        "GPU",
        "unheard_of, which may be the reporter's own",
        "no version of pyyaml",
    ):
        assert words in " ".join(drafted["changes"])


def test_a_reporters_own_module_is_not_installed_and_their_code_is_confined(triage, index, sandbox, tmp_path):
    index.history("lib", "oxo")
    index.publish("src", "1.0")
    code = f"try:\n    open({str(tmp_path / 'escaped')!r}, 'w')\nexcept OSError:\n    from src import model"
    triage.write("report.md", REPORT.format(version="lib==1.1", code=f"{code}\nimport src"))
    drafted = triage.json("new", "report.md")
    assert "imports src, which may be the reporter's own" in " ".join(drafted["changes"])
    assert not any("src" in path for path in index.requests)
    assert not (tmp_path / "escaped").exists()
