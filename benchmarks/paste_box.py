"""The paste box against `explain`, on names that are drawn from releases' files, and what each look-up loads."""

import ast
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.measuring import Rows, Triage
from triage.intake.logs import read_log
from triage.model.environment import Environment
from triage.model.files import bundled
from triage.model.lifetimes import Lifetimes
from triage.model.progress import Progress
from triage.model.settings import load_settings
from triage.names.files import dotted
from triage.names.library import Names
from triage.names.modules import is_real
from triage.names.scopes import Function, parse
from triage.questions.explain import explain_names
from triage.releases.indexes import Indexes
from triage.store.lifetimes import LifetimeFiles
from triage.subjects.installed import FoundEnvironment
from triage.subjects.surroundings import Surroundings

_STACK = ("transformers", "torch", "peft", "trl", "accelerate", "datasets", "deepspeed", "optimum")
_OTHERS, _EACH, _MOST_FILES = 22, 4, 25
_IN_THE_BOX = """async (text) => {
    for (const name of ["lookup", "lifetimes", "names"]) await load(`assets/${name}.js`);
    const { errors, packages } = await lookUp(text).then(() => readPaste(text));
    const told = await explainNames(errors, text, packages, await KnownBugs.load());
    return told.map((each) => [each.package, each.change, each.last, each.first]);
}"""


def _errors_in(module: str, text: str) -> Iterator[tuple[str, str, str]]:
    """For each thing that the file defines, its kind, its word and the error that its lack would give."""

    def keywords(callee: str, node: Function) -> Iterator[tuple[str, str, str]]:
        for each in (*node.args.args, *node.args.kwonlyargs):
            yield (
                "keyword",
                each.arg,
                f"TypeError: {callee}() got an unexpected keyword argument '{each.arg}'",
            )

    for node in getattr(parse(text), "body", ()):
        if isinstance(node, ast.ClassDef | Function):
            yield "name", node.name, f"ImportError: cannot import name '{node.name}' from '{module}'"
        if isinstance(node, Function):
            yield from keywords(node.name, node)
        for method in (
            e for e in getattr(node, "body", ()) if isinstance(e, Function) and isinstance(node, ast.ClassDef)
        ):
            yield (
                "attribute",
                method.name,
                f"AttributeError: '{node.name}' object has no attribute '{method.name}'",
            )
            yield from keywords(f"{node.name}.{method.name}", method)


def _drawn(indexes: Indexes, seed: int, known: Lifetimes) -> list[str]:
    """One of each kind that one release's file has, where the other's does not mention it."""
    random, names = Random(f"{seed} {known.package}"), Names(indexes.evidence)
    read = {each.version for each in known.releases}
    releases = [each for each in indexes.index_for().releases(known.package) if str(each.version) in read]
    having, lacking = random.sample(releases, 2)
    ours, theirs, found = names.files(having), names.files(lacking), dict[str, str]()
    paths = [e for e in ours.sources if is_real(e) and dotted(e).partition(".")[0] in known.tops]
    for path in random.sample(paths, min(len(paths), _MOST_FILES)):
        if (other := theirs.text(path)) is None:
            found.setdefault("module", f"ModuleNotFoundError: No module named '{dotted(path)}'")
            continue
        errors = [each for each in _errors_in(dotted(path), ours.text(path) or "") if each[1] not in other]
        for kind, _, error in random.sample(errors, len(errors)):
            found.setdefault(kind, error)
    return [f"{error}\n\n{known.package}=={lacking.version}" for error in found.values()][:_EACH]


def _explained(indexes: Indexes, folder: Path, text: str) -> list[list[str]]:
    around = Surroundings(indexes, FoundEnvironment(Environment()), folder)
    histories = (each.history for each in explain_names(indexes, around, read_log(text)).told)
    return [[each.package, each.change, each.last, each.first] for each in histories]


def in_the_box(site: Path, texts: list[str]) -> Iterator[tuple[list[list[str]], int]]:
    """Each in a fresh page, with the bytes that it loaded."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        loaded: list[str] = []
        page.on("request", lambda request: loaded.append(request.url.removeprefix(f"{site.as_uri()}/")))
        for text in texts:
            page.goto((site / "index.html").as_uri())
            loaded.clear()
            yield page.evaluate(_IN_THE_BOX, text), sum((site / each).stat().st_size for each in loaded)


def measure(folder: Path, seed: int = 2) -> Rows:
    triage = Triage(folder)
    subprocess.run(
        [*triage.command, "site", "--out", folder / "site"], env=triage.env, check=True, stdout=sys.stderr
    )
    indexes = Indexes(replace(load_settings(Path.cwd()), cache=folder / "cache"), Progress())
    covered = sorted(
        {path.name.partition(".")[0] for path in (bundled("db") / "names").iterdir()} - {*_STACK}
    )
    packages = filter(None, map(LifetimeFiles(folder).get, [*_STACK, *Random(seed).sample(covered, _OTHERS)]))
    with ThreadPoolExecutor(3) as pool:
        texts = [text for found in pool.map(partial(_drawn, indexes, seed), packages) for text in found]
        expected = list(pool.map(partial(_explained, indexes, folder), texts))
    if indexes.evidence.is_unreachable:
        sys.exit("The index stopped answering, so explain has not been asked them all.")
    tally, sizes = Counter[str](), []
    for text, theirs, (ours, size) in zip(texts, expected, in_the_box(folder / "site", texts), strict=True):
        if ours == theirs:
            tally["same" if ours else "neither"] += 1
        else:
            tally["other" if ours and theirs else "box" if ours else "explain"] += 1
            print(f"{text!r}\n  the box: {ours}\n  explain: {theirs}", file=sys.stderr)
        sizes.append(size)
    yield (
        "Errors",
        "The same history",
        "Neither has one",
        "Only explain",
        "Only the box",
        "They differ",
        "Loaded, median; most",
    )
    counts = (tally[each] for each in ("same", "neither", "explain", "box", "other"))
    yield len(texts), *counts, f"{median(sizes) / 1e3:.0f} kB; {max(sizes) / 1e3:.0f} kB"
