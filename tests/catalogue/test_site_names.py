"""The names that come with triage, held to the catalogue's runs."""

from pathlib import Path

from playwright.sync_api import expect

from tests.catalogue.test_entries import ENTRIES
from tests.site.conftest import visit  # noqa: F401
from tests.site.test_lookup import paste
from triage.findings.builds import family
from triage.model.files import bundled
from triage.questions.stack_proposal import Stack
from triage.store.lifetimes import LifetimeFiles

TOLD = """async (texts) => {
    for (const name of ["match", "paste", "lifetimes", "names"]) await load(`assets/${name}.js`);
    const known = await KnownBugs.load();
    const told = (text, { errors, packages }) => explainNames(errors, text, packages, known);
    return Promise.all(texts.map((text) => told(text, readPaste(text))));
}"""


def test_every_package_of_the_stack_and_the_catalogue_has_its_names():
    wanted = {family(axis.package) for entry in ENTRIES.values() for axis in entry.axes} - {"python"}
    wanted.update(Stack.of(bundled("scenarios")).members)
    assert {path.name.removesuffix(".json.xz") for path in (bundled("db") / "names").iterdir()} == wanted
    assert LifetimeFiles(Path("nowhere")).get("pillow").tops == ["PIL"]


def test_a_history_has_the_boundary_that_the_runs_found(visit):  # noqa: F811
    texts = [
        "\n".join([entry.error or "", *(f"{n}=={v}" for n, v in entry.reporter.versions.items())])
        for entry in ENTRIES.values()
    ]
    agreeing, others = 0, []
    for entry, told in zip(ENTRIES.values(), visit("index").evaluate(TOLD, texts), strict=True):
        for history, axis in ((each, axis) for each in told[:1] for axis in entry.axes):
            if axis.package == history["package"]:
                good, bad = (history["last"], history["first"])[
                    :: 1 if history["change"] == "removed" else -1
                ]
                edges = {(e.last_good, e.first_bad) for e in axis.ranges} | {
                    (e.first_fixed, e.last_bad) for e in axis.ranges
                }
                agreeing += (good, bad) in edges
                if (good, bad) not in edges:
                    others.append(entry.scenario)
    # That script needs three keywords, and its error names the one that came first.
    assert (agreeing > 80, others) == (True, ["peft_lora_config_newer_adapter"])


def test_a_pasted_error_and_a_packages_page_on_a_phone(visit, site):  # noqa: F811
    page = visit("index", viewport={"width": 360, "height": 800})
    loaded = []
    page.on("request", lambda request: loaded.append(request.url.removeprefix(site.as_uri() + "/")))
    paste(page, "TypeError: DPOTrainer.__init__() got an unexpected keyword argument 'beta'\ntrl==0.14.0")
    expect(page.locator("#matches h2")).to_have_text("trl 0.13.0 removed the keyword beta of DPOTrainer")
    assert sum((site / each).stat().st_size for each in loaded) < 200_000
    page.locator("#matches h2 a").press("Enter")
    page.locator("[name=name]").press_sequentially("dpotrainer.beta")
    expect(page.locator(".names li")).to_have_text(["the keyword beta of DPOTrainer → DPOConfig"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
