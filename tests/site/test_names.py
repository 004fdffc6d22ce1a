"""The site's answers about missing names, held to those of `explain` on the same releases."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.site.test_lookup import paste
from tests.support.serving import Response
from triage.model.files import bundled
from triage.model.progress import Progress
from triage.model.settings import load_settings
from triage.questions.lifetimes import read_further
from triage.releases.http import IndexUnreachable
from triage.releases.indexes import Indexes
from triage.store.lifetimes import LifetimeFiles

# After any real release, so that these count and not the names that come with triage.
FIRST_DAY = 20_000
ERRORS = [
    "ImportError: cannot import name 'old' from 'PIL' (/v/site-packages/PIL/__init__.py)",
    "ImportError: cannot import name 'old' from 'PIL' (/work/PIL/__init__.py)",
    "ImportError: cannot import name 'old' from 'PIL' (unknown location)",
    "ImportError: cannot import name 'moved' from 'PIL.core'",
    "AttributeError: module 'PIL' has no attribute 'starred'",
    "AttributeError: module 'PIL' has no attribute 'hooked'",
    "AttributeError: module 'PIL' has no attribute 'returning'",
    "AttributeError: module 'PIL' has no attribute 'constructor'",
    "AttributeError: module 'PIL.many' has no attribute 'name_250'",
    "ModuleNotFoundError: No module named 'PIL.legacy'",
    "ModuleNotFoundError: No module named 'PIL.legacy'; 'PIL' is not a package",
    "ModuleNotFoundError: No module named 'tests'",
    "AttributeError: 'FancyImage' object has no attribute 'inherited'",
    "AttributeError: 'FancyImage' object has no attribute 'pulled_up'",
    "AttributeError: 'FancyImage' object has no attribute 'mixed_in'",
    "AttributeError: 'FancyImage' object has no attribute 'size'",
    "AttributeError: type object 'FancyImage' has no attribute 'size'",
    "AttributeError: 'NoneType' object has no attribute 'inherited'",
    "TypeError: FancyImage.__init__() got an unexpected keyword argument 'mode'",
    "TypeError: FancyImage.save() got an unexpected keyword argument 'quality'",
    "TypeError: MoreOptions.__init__() got an unexpected keyword argument 'depth'",
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    FancyImage(mode=1)\n'
    "TypeError: __init__() got an unexpected keyword argument 'mode'",
]


def files(minor):
    core = f"""
from dataclasses import dataclass
{"def moved(): pass" * (minor < 4)}
class Mixin:
    def mixed_in(self): pass
class Base:
    {"inherited = 1" * (minor < 3)}
    {"def pulled_up(self): pass" * (minor >= 2)}
    pass
@dataclass
class Options:
    {"depth" if minor < 6 else "width"}: int = 0
"""
    image = f"""
from dataclasses import dataclass
from .core import Base, Mixin, Options
class FancyImage(Base{", Mixin" * (minor < 5)}):
    {"size = 0" * (minor < 4)}
    {"def pulled_up(self): pass" * (minor < 2)}
    def __init__(self, {"mode=0" * (minor >= 3)}): self.size = 1
    def save(self, {"quality=0" if minor < 2 else "**rest" if minor < 5 else ""}): pass
@dataclass
class MoreOptions(Options):
    more: int = 0
"""
    top = f"""
from .image import FancyImage, MoreOptions
from .stars import *
{"def old(): pass" * (2 <= minor <= 5)}
{"returning = 1" * (minor not in (3, 4))}
{"hooked = 1" * (minor < 2)}
def __getattr__(name):
    if name in {("hooked", "other") if minor < 6 else ("other",)}:
        return 1
    raise AttributeError(name)
"""
    return {
        "PIL/__init__.py": top,
        "PIL/core.py": core,
        "PIL/image.py": image,
        "PIL/stars.py": "starred = 1" * (minor < 7) + "\n",
        "PIL/many.py": "\n".join(f"name_{n} = 1" for n in range(300 if minor < 5 else 1)),
        **({"PIL/legacy.py": "inside = 1", "tests/__init__.py": ""} if minor < 4 else {}),
        **({"PIL/tools.py": "def moved(): pass"} if minor >= 4 else {}),
    }


def publish(index, minors):
    for minor in minors:
        index.publish("pillow", f"1.{minor}", files(minor), day=FIRST_DAY + minor)


@pytest.fixture
def site(triage, index):
    publish(index, range(8))
    index.yank("pillow", "1.5")
    script = next(bundled("scenarios").rglob("pillow_antialias.py"))
    triage.write(f"scenarios/{script.name}", script.read_text())
    triage.run("site", "--refresh")
    return triage.folder / "site"


def told_in_the_box(page, texts):
    script = """async (texts) => {
        await load("assets/lookup.js");
        const found = await Promise.all(texts.map(lookUp));
        return found.map(({ told }) => told.map((each) => [each.package, each.change, each.last, each.first, each.now ?? null, each.cure]));
    }"""
    return page.evaluate(script, texts)


def told_by_explain(triage, text):
    return [
        [
            *(each[key] for key in ("package", "change", "last", "first", "now")),
            each["options"][-1]["changes"]["pillow"],
        ]
        for each in triage.json("explain", "--no-catalogue", given=text)["history"]
    ]


@pytest.mark.parametrize(
    "version", ["1.7", *(pytest.param(each, marks=pytest.mark.slow) for each in ("1.0", "1.3", ""))]
)
def test_the_paste_box_answers_as_explain_does(triage, visit, version):
    texts = [
        f"{each}\n\n" + (f"pillow=={version}" if version else "```python\nimport PIL\n```") for each in ERRORS
    ]
    expected = [told_by_explain(triage, each) for each in texts]
    assert dict(zip(texts, told_in_the_box(visit("index"), texts), strict=True)) == dict(
        zip(texts, expected, strict=True)
    )
    assert sum(map(bool, expected)) >= (10 if version in ("1.7", "") else 2)


def test_an_answer_gives_a_cure_and_leads_to_all_that_goes(visit):
    page = visit("index", viewport={"width": 360, "height": 800})
    paste(page, "AttributeError: 'FancyImage' object has no attribute 'inherited'")
    expect(page.locator("#summary")).to_have_text("It may be a name that some releases lack.")
    expect(page.locator("#matches")).to_contain_text("only if your FancyImage comes from pillow")
    paste(
        page, "class FancyImage(Mine): pass\nAttributeError: 'FancyImage' object has no attribute 'inherited'"
    )
    expect(page.locator("#summary")).to_contain_text("Not known")

    paste(page, "ImportError: cannot import name 'moved' from 'PIL.core'\npillow==1.7")
    expect(page.locator("#matches h2")).to_have_text("pillow 1.4 removed PIL.core.moved")
    expect(page.locator("#matches code")).to_have_text("pip install pillow==1.3")
    page.click("#matches h2 a")
    names = page.locator(".names li")
    expect(names).to_have_text(["the module PIL.legacy", "PIL.core.moved → PIL.tools.moved"])
    page.select_option("[name=to]", "1.7")
    expect(page.locator("#moved-names")).to_contain_text("308 public names go")
    page.fill("[name=name]", "QUAL")
    expect(names).to_have_text(["the keyword quality of FancyImage.save"])
    page.reload()
    expect(names).to_have_count(1)

    page.fill("[name=name]", "")
    page.select_option("[name=to]", "1.0")
    expect(names).to_have_text(["PIL.old", "the keyword mode of FancyImage"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_names_of_the_users_own_packages_are_not_published(triage, index):
    index.publish("lib", "1.0", "secret = 1")
    triage.write("scenarios/own.py", '# /// script\n# dependencies = ["lib"]\n# ///\n')
    triage.run("site", "--refresh")
    assert (index.requests, (triage.folder / "site/data/names").exists()) == ([], False)


def read(index, cache, package="pillow"):
    settings = load_settings(cache)
    settings = replace(settings, cache=cache, sources=replace(settings.sources, index_url=index.url))
    indexes = Indexes(settings, Progress(), refresh=True)
    try:
        read_further(indexes, [package])
    finally:
        indexes.close_indexes()
    return LifetimeFiles(cache).get(package)


def test_reading_on_gives_what_reading_at_once_does(index, tmp_path):
    publish(index, (0, 1, 2, 4))
    read(index, tmp_path / "by steps")
    publish(index, (3, 5))
    read(index, tmp_path / "by steps")
    publish(index, (6, 7))
    index.requests.clear()
    stepped = read(index, tmp_path / "by steps")
    assert not [each for each in index.requests if "pillow-1.4" in each]
    whole = read(index, tmp_path / "at once")
    for kind in ("module", "name", "attribute", "base", "successor"):
        assert (kind, stepped.tables[kind]) == (kind, whole.tables[kind])
    assert (
        whole.tables["keyword"]["FancyImage.save"]
        == stepped.tables["keyword"]["FancyImage.save"]
        == {"quality": "y2s5n"}
    )


def test_what_was_read_before_an_outage_is_kept(index, tmp_path):
    publish(index, range(8))
    failures = iter([Response(503)])
    index.interfere = lambda request: (
        Response(503)
        if "pillow-1.4" in request.path
        else next(failures, None)
        if "pillow-1.2" in request.path
        else None
    )
    with pytest.raises(IndexUnreachable):
        read(index, tmp_path)
    assert LifetimeFiles(tmp_path).get("pillow").releases[-1].version == "1.3"
    index.interfere = lambda request: None
    assert read(index, tmp_path).tables["name"]["PIL"]["old"] == "n2y6n"


def test_a_release_that_cannot_be_read_is_no_side_of_a_change(index, tmp_path):
    publish(index, range(8))
    index.upload("pillow", "1.5.1", ("pillow-1.5.1.tar.bz2", b"BZh"), FIRST_DAY)
    index.interfere = lambda request: Response(200, b"cut") if "pillow-1.7" in request.path else None
    known = read(index, tmp_path)
    assert (known.tables["name"]["PIL"]["old"], known.releases[-1].version) == ("n2y6?7n", "1.6")


def test_namesakes_in_two_top_modules_keep_their_own_histories(triage, index, tmp_path):
    for minor in range(4):
        staying = f"class Thing:\n    stays = 1\n    {'late = 1' * (minor == 3)}"
        files = {"setuptools/__init__.py": staying}
        files |= {"pkg_resources/__init__.py": "class Thing:\n    goes = 1"} if minor < 2 else {}
        index.publish("setuptools", f"1.{minor}", files, day=FIRST_DAY + minor)
    tables = read(index, tmp_path, "setuptools").tables
    assert (tables["base"]["Thing"], tables["attribute"]["Thing"]) == ({"": "o2y"}, {"late": "n3y"})
    pasted = "AttributeError: 'Thing' object has no attribute 'late'\n\nsetuptools==1.0"
    (told,) = triage.json("explain", "--no-catalogue", given=pasted)["history"]
    assert (told["symbol"], told["first"]) == ("setuptools.Thing.late", "1.3")
