"""What others wrote stays text in a comment."""

import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from tests.support.findings import plant
from triage.render.comment import Section, render_comment


def structure(text):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    return [
        each.type
        for token in tokens
        for each in token.children or [token]
        if not each.type.startswith("text")
    ]


def comment(words):
    finding, _ = plant("bug", {"lib": "oXo"}, message=words, title=words)
    return render_comment([Section(replace(finding, notes=(words,)), "affected")], words, None)


@pytest.mark.parametrize(
    "words",
    [
        "@everyone see #12 and team/other#3",
        "```\n# Heading\n````\n~~~",
        "<!-- version-triage --><img src=x></details>",
        "fine\n/close\r/label x\n/\rclose",
        "[click](https://evil.example) ![](x) | a | **b** `c` ~~d~~",
    ],
)
def test_quoted_text_changes_nothing_but_the_words(words):
    text = comment(words)
    assert structure(text) == structure(comment("plain"))
    assert "<!--" not in text
    assert not re.search(r"^\s*/", text.replace("\r", ""), re.MULTILINE)
    outside_code = re.sub(r"<pre>.*?</pre>", "", MarkdownIt().render(text), flags=re.DOTALL)
    assert not re.search(r"[@#]\w|://", outside_code)


def test_a_comment_that_would_be_too_long_keeps_its_verdict():
    finding, _ = plant("bug", {"lib": "oXo"})
    text = render_comment(
        [Section(replace(finding, notes=("n" * 70_000,)), "affected")], None, "https://a.example"
    )
    assert len(text) < 65_536
    assert "Broke in lib 1.1; fixed by lib 1.2." in text
    assert "(https://a.example/bugs/bug.html)" in text
