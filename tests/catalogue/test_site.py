"""The site of a fresh installation, with the real catalogue."""

import html
import re

import pytest
from playwright.sync_api import expect

from tests.catalogue.test_entries import ENTRIES
from tests.site.conftest import visit  # noqa: F401
from triage.findings.explanation import explain
from triage.findings.signature import signature
from triage.intake.logs import read_log
from triage.model.environment import Environment

LOOK_ALIKES = [
    "AttributeError: 'list' object has no attribute 'iteritems'",
    "AttributeError: module 'numpy' has no attribute 'flaot'",
    "ModuleNotFoundError: No module named 'moviepy'",
    "ModuleNotFoundError: No module named 'moviepy.editor'; 'moviepy' is not a package",
    "ImportError: cannot import name 'load_metric' from 'datasets' (/work/datasets.py)",
    "TypeError: fetch() got an unexpected keyword argument 'proxies'",
    "TypeError: GPT2Model.forward() got an unexpected keyword argument 'position_ids'",
    "TypeError: forward() got an unexpected keyword argument 'position_ids'",
    "TypeError: issubclass() arg 1 must be a class",
    "IndexError: index out of range in self",
    "KeyError: 'mistral'",
    "Cell In[4], line 3\n      1 class TrainingArguments:\n      2     lr = 1\n----> 3 TrainingArguments(evaluation_strategy=1)\n\n"
    "TypeError: TrainingArguments.__init__() got an unexpected keyword argument 'evaluation_strategy'",
    "AttributeError: 'WebDriver' object has no attribute 'find_element_by_class'",
    "AttributeError: partially initialized module 'numpy' has no attribute 'float'",
    "E   AttributeError: 'Engine' object has no attribute 'execute'\n\ntests/test_rules.py:14: AttributeError",
    'Traceback (most recent call last):\n  File "/v/site-packages/flask/__init__.py", line 1, in <module>\n'
    "ImportError: cannot import name 'escape' from 'jinja2' (/work/jinja2.py)",
    "ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 88 from C header, got 80 from PyObject",
]


def explained(text):
    found = explain(read_log(text), list(ENTRIES.values()), Environment())
    return sorted(each.match.finding.scenario for each in found.matches)


def in_the_box(page, texts):
    script = """async (texts) => {
        await load("assets/lookup.js");
        const isSure = (each) => each.byError === "same" && each.standing !== "good";
        const found = await Promise.all(texts.map(lookUp));
        return found.map(({ matches }) => matches.filter(isSure).map((each) => each.bug.name).sort());
    }"""
    return page.evaluate(script, texts)


@pytest.mark.slow
def test_each_entrys_error_is_explained_and_the_box_agrees(visit):  # noqa: F811
    names, texts = [], []
    for name, entry in ENTRIES.items():
        known = signature(entry)
        frames = "".join(
            f'  File "/v/site-packages/{file}", line 1, in {function}\n' for file, function in known.frames
        )
        traceback = f'Traceback (most recent call last):\n  File "app.py", line 1, in <module>\n    use({entry.packages})\n{frames}'
        if entry.kind == "error" and known.weight:
            names += [name] * 2
            texts += [": ".join(known.errors[0]), traceback + ": ".join(known.errors[0])]
    answers = list(map(explained, texts))
    assert [
        (name, text) for name, text, found in zip(names, texts, answers, strict=True) if name not in found
    ] == []
    assert dict(zip(texts, in_the_box(visit("index"), texts), strict=True)) == dict(
        zip(texts, answers, strict=True)
    )


def test_look_alikes_match_nothing(visit):  # noqa: F811
    nothing = [[]] * len(LOOK_ALIKES)
    assert list(map(explained, LOOK_ALIKES)) == nothing
    assert in_the_box(visit("index"), LOOK_ALIKES) == nothing


def test_the_list_is_searched_and_filtered(visit):  # noqa: F811
    page = visit("index")
    rows = page.locator("#list > li:visible")
    page.fill("#words", "ANTIALIAS pil")
    expect(rows).to_have_count(1)
    page.fill("#words", "")
    page.select_option("#symptom", "hang")
    expect(rows).to_have_count(sum(each.kind == "hang" for each in ENTRIES.values()))
    page.select_option("#package", "numpy")
    expect(page.locator("#none")).to_be_visible()


def test_a_pages_title_is_its_error(site):
    title = re.search("<title>(.*)</title>", (site / "bugs/werkzeug_flask_url_quote.html").read_text())[1]
    assert html.unescape(title).startswith("ImportError: cannot import name 'url_quote' from 'werkzeug.urls'")


def test_the_constraints_do_not_rule_out_what_is_merely_new(site):
    constraints = (site / "constraints.txt").read_text()
    assert "tenacity!=8.4.0" in constraints
    assert "numpy_float_alias" not in constraints
