"""What a new user does on the site of a fresh installation, on a wide screen and on a phone."""

import json
import random
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.catalogue.test_entries import ENTRIES
from tests.site.conftest import visit  # noqa: F401
from tests.site.test_lookup import paste, shown
from triage.findings.affected import standing
from triage.findings.checkup import standing_by_versions
from triage.findings.explanation import explain
from triage.intake.logs import read_log
from triage.model.environment import Environment

NP_BOOL = """AttributeError: module 'numpy' has no attribute 'bool'.
`np.bool` was a deprecated alias for the builtin `bool`. To avoid this error in existing code, use `bool` by itself.
The aliases was originally deprecated in NumPy 1.20; for more details and guidance see the original release note"""
HEALTHY_FLASK = "blinker==1.9.0\nclick==8.3.1\nFlask==3.1.2\nitsdangerous==2.2.0\nJinja2==3.1.6\nMarkupSafe==3.0.3\nWerkzeug==3.1.3"
URL_QUOTE = "werkzeug_flask_url_quote"
PIPFILE_LOCK = {
    "_meta": {"hash": {"sha256": "0"}, "requires": {"python_version": "3.11"}},
    "default": {
        "flask": {"hashes": ["sha256:0"], "index": "pypi", "version": "==2.0.3"},
        "werkzeug": {"hashes": ["sha256:0"], "markers": "python_version >= '3.8'", "version": "==3.0.0"},
    },
}


@pytest.fixture(params=[1200, pytest.param(360, marks=pytest.mark.slow)])
def go(visit, request):  # noqa: F811
    return partial(visit, viewport={"width": request.param, "height": 800})


def commands(page):
    return page.locator("#matches code").all_inner_texts()


def test_the_paste_box(go):
    page = go("index")
    paste(page, NP_BOOL)
    assert shown(page, "The same error") == ["numpy_bool_alias"]
    assert "pip install numpy==1.21.0" not in commands(page)
    paste(page, f"{NP_BOOL}\nnumpy==1.26.4")
    assert "pip install numpy==1.23.5" in commands(page)

    paste(page, "KeyError: 'user_id'\nnumpy==1.24.0\npandas==2.0.3")
    expect(page.locator("#summary")).to_have_text("Not known: no known bug has this error.")

    paste(page, "opencv-python==4.8.1.78\nnumpy==2.0.0")
    assert shown(page, "another build") == ["opencv_numpy_multiarray"]
    assert not any("headless" in each for each in commands(page))
    paste(page, "xgboost==2.1.3\nscikit-learn==1.6.0")
    assert "xgboost_sklearn_tags" in shown(page, "another build")

    paste(page, HEALTHY_FLASK)
    assert page.inner_text("#summary").startswith("Checked and fine") or "settle nothing" in page.inner_text(
        "#others"
    )
    expect(page.locator("#matches li")).to_have_count(0)

    paste(page, "pillow==10.4.0")
    expect(page.locator("#summary")).to_contain_text("unless your code relies on")
    expect(page.locator("#others a[href$='pillow_antialias.html']")).to_be_visible()

    paste(page, "ImportError: cannot import name 'escape' from 'jinja2'\nFlask==1.1.2\nJinja2==3.1.2")
    assert (shown(page, "The same error"), bool(commands(page))) == (["flask_jinja2_escape"], True)

    for text in (
        json.dumps(PIPFILE_LOCK, indent=4),
        "Successfully installed Flask-2.0.3 MarkupSafe-2.1.3 Werkzeug-3.0.0",
        "Flask 2.0.3\nWerkzeug 3.0.0",
        "flask == 2.0.3\nwerkzeug == 3.0.0",
        "ImportError: cannot import name ‘url_quote’ from ‘werkzeug.urls’",
    ):
        paste(page, text)
        assert (text, URL_QUOTE in shown(page, "")) == (text, True)
    expect(page.locator("#matches .quiet").last).to_contain_text("Or: ")

    page.evaluate("() => { pasted.value = 'é'.repeat(500001); pasted.dispatchEvent(new Event('input')) }")
    expect(page.locator("#summary")).to_contain_text("over 1 MB")


def test_a_later_patch_of_python_does_not_deny_the_bug(visit):  # noqa: F811
    name = "pydantic_forwardref_recursive_guard"
    text = f"{ENTRIES[name].error}\npydantic==1.10.8\nPython 3.12.4"
    paste(page := visit("index"), text)
    assert (shown(page, "The same error"), "known not to have it" in page.inner_text("#matches")) == (
        [name],
        False,
    )
    assert [
        each.match.finding.scenario
        for each in explain(read_log(text), [ENTRIES[name]], Environment()).matches
    ] == [name]


def test_pairs_that_cannot_be_installed_say_so_in_the_look_up_and_the_map(go):
    for name, pair in (("numpy--pandas", ("2.0.0", "2.1.2")), ("click--typer", ("8.2.0", "0.15.4"))):
        page = go(f"pairs/{name}")
        for package, version in zip(name.split("--"), pair, strict=True):
            page.select_option(f"#pair [name={package}]", version)
        expect(page.locator("#looked-up")).to_contain_text("cannot be installed together")
        column = [each.split()[-1] for each in page.locator(".grid thead th").all_inner_texts()].index(
            pair[1]
        )
        row = page.locator(".grid tbody tr", has=page.locator(f"th:text-matches(' {pair[0]}$')"))
        expect(row.locator("td").nth(column)).to_have_text("cannot be installed")


def test_a_table_shows_a_third_packages_break_as_a_condition(go):
    page = go("pairs/torch--transformers")
    page.select_option("[name=transformers_torch]", "torch 2.1.2")
    expect(page.locator(".picked")).to_contain_text("4.43.4 to 4.55.4 given numpy<2")
    expect(page.locator(".picked code")).to_contain_text("numpy==1.26.4")


def test_the_look_up_and_the_map_agree_for_any_patch_release(go):
    page = go("pairs/peft--transformers")
    page.select_option("#pair [name=peft]", "0.14.0")
    page.select_option("#pair [name=transformers]", "4.39.0")
    expect(page.locator("#looked-up")).to_contain_text(
        "With transformers 4.39.3 with peft 0.14.0, of the same minor"
    )
    page.select_option("#pair [name=transformers]", "4.39.3")
    expect(page.locator("#looked-up")).to_contain_text("was run, and has this bug")
    answer = page.inner_text("#looked-up")
    column = page.locator(".heat thead th").all_inner_texts().index("0.14.0")
    page.locator(".heat tbody tr", has_text="4.39.3").locator("button").nth(column).click()
    expect(page.locator("#cell-evidence")).to_have_text(answer, use_inner_text=True)
    assert "declared compatible but fails" in answer


def test_a_map_names_its_extra_and_is_crossed_by_keyboard(go):
    page = go("pairs/optimum--transformers")
    expect(page.locator(".pair-table")).to_contain_text("needs optimum[onnxruntime]")
    page.locator(".heat").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#cell")).to_contain_text("with optimum[onnxruntime]")
    page.keyboard.press("Escape")
    is_in_view = """() => {
        const cell = document.activeElement, { x, y, width, height } = cell.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === cell && getComputedStyle(cell).outlineWidth;
    }"""
    for keys, corner in ((["End", *["PageDown"] * 7], "last"), (["Home", *["PageUp"] * 7], "first")):
        for key in keys:
            page.keyboard.press(key)
            assert (key, page.evaluate(is_in_view)) == (key, "3px")
        expect(getattr(page.locator(".heat td button"), corner)).to_be_focused()


def test_a_package_shows_all_its_bugs_and_what_a_move_gains_and_loses(go):
    page = go("packages/transformers")
    newest = ENTRIES["transformers_is_flash_attn_available"].axes[0].releases[-1]
    has = {
        name
        for name, entry in ENTRIES.items()
        for axis in entry.axes
        if axis.package == "transformers" and newest in axis.cells and axis.cells[newest].outcome == "bug"
    }
    links = (
        page.locator(".releases li").first.locator("a").evaluate_all("all => all.map(each => each.pathname)")
    )
    assert ({each.rpartition("/")[2].removesuffix(".html") for each in links}, len(has) > 6) == (has, True)
    page.select_option("[name=from]", "4.35.2")
    page.select_option("[name=to]", "4.43.0")
    for heading, name in (
        ("gain", "transformers_is_flash_attn_available"),
        ("lose", "peft_encoder_decoder_cache"),
    ):
        expect(page.locator(f"h3:has-text('You {heading}') + ul a[href$='{name}.html']")).to_be_visible()


def test_a_bug_that_is_back_is_not_called_fixed(site):
    for name in ("matplotlib_cm_get_cmap", "pillow_version_constant", "batch_size_drift_bf16"):
        badge = (site / f"badges/{name}.svg").read_text()
        assert ("back in" in badge, "#c2262e" in badge) == (True, True)
        assert 'class="verdict back"' in (site / f"bugs/{name}.html").read_text()
    assert "fixed by" in (site / f"badges/{URL_QUOTE}.svg").read_text()


def test_back_and_a_shared_link_give_the_same_view(go):
    page = go("index")
    text = "# a long file\n" * 10_000 + "flask==2.0.3\nwerkzeug==3.0.0"
    page.evaluate("text => { pasted.value = text; pasted.dispatchEvent(new Event('input')) }", text)
    page.select_option("#package", "torch")
    page.locator("#matches h2 a").first.click()
    page.go_back()
    expect(page.locator("#package")).to_have_value("torch")
    expect(page.locator(f"#matches a[href$='{URL_QUOTE}.html']")).to_be_visible()
    assert (page.input_value("#pasted"), "flask" in page.url) == (text, False)

    paste(page, "flask==2.0.3\nwerkzeug==3.0.0 # 100% + &")
    page.click("#share")
    other = go("pairs/peft--transformers")
    other.select_option("[name=transformers_peft]", "peft 0.13.2")
    other.select_option("#pair [name=peft]", "0.14.0")
    other.goto(page.inner_text("#shared code"))
    expect(other.locator("#pasted")).to_have_value(page.input_value("#pasted"))
    expect(other.locator("#summary")).to_have_text(page.inner_text("#summary"))
    other.go_back()
    expect(other.locator("#pair [name=peft]")).to_have_value("0.14.0")
    expect(other.locator(".picked code")).to_contain_text("peft==0.13.2")


def test_the_front_page_and_a_look_up_are_small(visit, site):  # noqa: F811
    page = visit("about")
    loaded = []
    page.on("request", lambda request: loaded.append(request.url.removeprefix(site.as_uri() + "/")))
    page.goto((site / "index.html").as_uri(), wait_until="networkidle")
    front = sum((site / each).stat().st_size for each in loaded)
    assert front < 150_000
    for name in (URL_QUOTE, "openai_httpx_proxies"):
        pins = [f"{package}=={version}" for package, version in ENTRIES[name].reporter.versions.items()]
        for lines in (pins, [ENTRIES[name].error, *pins]):
            page.goto((site / "index.html").as_uri())
            loaded.clear()
            paste(page, "\n".join(lines))
            assert (
                name in shown(page, ""),
                sum((site / each).stat().st_size for each in loaded) < 200_000,
            ) == (True, True)


@pytest.mark.slow
def test_each_entrys_table_gives_the_standing_that_python_does(visit):  # noqa: F811
    chance, cases, expected = random.Random(0), [], []
    for name, entry in ENTRIES.items():
        for _ in range(40):
            versions = {n: v for n, v in entry.reporter.versions.items() if chance.random() < 0.8}
            for axis in entry.axes:
                near = [
                    *axis.sides,
                    *axis.sides,
                    chance.choice(axis.releases),
                    axis.start,
                    "0.0.1",
                    "3.12.4",
                    "999",
                ]
                versions[axis.package] = chance.choice(near) + chance.choice(["", "", "", "+cpu"])
            python = versions.pop("python", "").partition("+")[0]
            environment = Environment.of(versions, python)
            cases.append((name, versions | ({"python": python} if python else {})))
            expected.append([standing(entry, environment), standing_by_versions(entry, environment)])
    script = """async (cases) => {
        const known = await load("assets/match.js").then(() => KnownBugs.load());
        const whole = (name) => known.whole(known.bugs.find((bug) => bug.name === name));
        return Promise.all(cases.map(async ([name, each]) => known.standings(await whole(name), new Map(Object.entries(each)))));
    }"""
    found = visit("index").evaluate(script, list(map(list, cases)))
    assert [
        (*case, ours, theirs)
        for case, ours, theirs in zip(cases, expected, found, strict=True)
        if ours != theirs
    ] == []
