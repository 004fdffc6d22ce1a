"""What the source says of symbols drawn at random, held against a real import in that release."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from packaging.version import Version
from uv import find_uv_bin

from benchmarks.measuring import Rows, plain_variables
from triage.model.names import distribution
from triage.model.progress import Progress
from triage.model.release import Release
from triage.model.settings import load_settings
from triage.model.symbol import Symbol
from triage.names.files import dotted
from triage.names.library import Names
from triage.releases.indexes import Indexes

# Two environments, each as of a day. Every package is read in both, so that some symbols are missing in one.
_ENVIRONMENTS = {
    "2023-10-20": "torch==2.0.1 transformers==4.34.1",
    "2025-06-15": "torch==2.1.2 transformers==4.52.4 numpy==1.26.4 diffusers==0.31.0",
}
_PACKAGES = [
    "torch",
    "transformers",
    "peft",
    "optimum",
    "deepspeed",
    "trl",
    "diffusers",
    "huggingface-hub",
    "accelerate",
    "datasets",
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "networkx",
    "pydantic",
    "httpx",
    "flask",
    "sqlalchemy",
    "matplotlib",
]
_AT_RANDOM, _DIFFERING, _MODULES = 25, 10, 14
_NOT_PUBLIC = re.compile(r"\._|tests?\b|conftest|setup|examples|dummy_|modular_|convert_|commands|backends")
_INSPECTOR = Path(__file__).with_name("cases") / "inspect_names.py"


class _Judged(NamedTuple):
    pool: str
    package: str
    version: str
    symbol: Symbol
    truth: bool
    said: bool | None


def _install(folder: Path, day: str) -> Path:
    uv = partial(subprocess.run, check=True, env=plain_variables())
    uv([find_uv_bin(), "venv", "--quiet", "--allow-existing", f"--python={sys.executable}", folder / day])
    wanted = [*_PACKAGES, "setuptools", *_ENVIRONMENTS[day].split(), f"--exclude-newer={day}"]
    uv([find_uv_bin(), "pip", "install", "--quiet", f"--python={folder / day}", *wanted])
    return folder / day


def _inspected(environment: Path, package: str, **request: object) -> Any:
    answer = environment / f"{package}.json"
    command = [environment / "bin" / "python", _INSPECTOR, answer]
    variables = plain_variables() | {"HF_HUB_OFFLINE": "1"}
    subprocess.run(
        command, input=json.dumps(request), text=True, capture_output=True, env=variables, cwd=environment
    )
    return json.loads(answer.read_text())


def _release_with(indexes: Indexes, environment: Path, module: str) -> Release | None:
    site = str(next(environment.glob("lib/*/site-packages")))
    installed = next(
        iter(distributions(name=(package := distribution(module.partition(".")[0])), path=[site])), None
    )
    return indexes.index_for().release(package, Version(installed.version)) if installed else None


def _judge(indexes: Indexes, environments: Sequence[Path], seed: int, package: str) -> list[_Judged]:
    names, random = Names(indexes.evidence), Random(f"{seed} {package}")
    sites = (str(next(each.glob("lib/*/site-packages"))) for each in environments)
    versions = [next(iter(distributions(name=package, path=[site]))).version for site in sites]
    releases = [
        release for each in versions if (release := indexes.index_for().release(package, Version(each)))
    ]
    modules = sorted({dotted(path) for each in releases for path in names.files(each).sources})
    public = [
        each
        for each in modules
        if not _NOT_PUBLIC.search(f".{each}") and each.replace(".", "").isidentifier()
    ]
    chosen = [each for each in public if "." not in each] + random.sample(public, min(_MODULES, len(public)))
    old, new = (
        {
            Symbol(module, tuple(path), keyword)
            for module, path, keyword in _inspected(each, package, modules=chosen)
        }
        for each in environments
    )
    # More are drawn than are needed, since an import cannot settle every one.
    drawn = [
        (pool, symbol, random.randrange(2))
        for pool, among, count in (("at random", old | new, _AT_RANDOM), ("differing", old ^ new, _DIFFERING))
        for symbol in _of_each_kind(random, among, 2 * count)
    ]
    asked = [(each.module, each.path, each.keyword) for _, each, _ in drawn]
    truths = [_inspected(each, package, symbols=asked) for each in environments]
    judged = [
        _Judged(
            pool,
            package,
            versions[side],
            symbol,
            truth,
            names.has_beside(
                releases[side], symbol, partial(_release_with, indexes, environments[side])
            ).answer,
        )
        for number, (pool, symbol, side) in enumerate(drawn)
        if (truth := truths[side][number]) is not None
    ]
    at_random, differing = ([e for e in judged if e.pool == pool] for pool in ("at random", "differing"))
    return at_random[:_AT_RANDOM] + differing[:_DIFFERING]


def _of_each_kind(random: Random, symbols: set[Symbol], count: int) -> Iterator[Symbol]:
    left = random.sample(sorted(symbols, key=repr), len(symbols))
    for _ in range(min(count, len(left))):
        kind = random.choice(sorted({each.kind for each in left}))
        yield left.pop(next(at for at, each in enumerate(left) if each.kind == kind))


def measure(folder: Path, seed: int = 1) -> Rows:
    indexes = Indexes(replace(load_settings(Path.cwd()), cache=folder / f"cache{seed}"), Progress())
    environments = [_install(folder, day) for day in _ENVIRONMENTS]
    with ThreadPoolExecutor(2) as pool:
        judged = [
            e for found in pool.map(partial(_judge, indexes, environments, seed), _PACKAGES) for e in found
        ]
    yield "Symbols", "Number", "Missing in truth", "Wrong", "Unknown"
    for name in ("at random", "differing"):
        chosen = [each for each in judged if each.pool == name]
        wrong = [each for each in chosen if each.said not in (None, each.truth)]
        unknown = sum(each.said is None for each in chosen)
        yield name, len(chosen), sum(not each.truth for each in chosen), len(wrong), unknown
    for each in judged:
        if each.said is not each.truth:
            print(
                f"{each.package} {each.version}: {each.symbol.words} is {each.truth}, read as {each.said}",
                file=sys.stderr,
            )
