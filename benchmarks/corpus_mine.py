"""`python -m benchmarks.corpus_mine PACKAGE...` records the histories of a package's own tests.

One release's suite is run on every release. Nobody picks these histories, so they show how often a bug comes back.
"""

import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from packaging.version import Version
from uv import find_uv_bin

from benchmarks.corpus_data import MINED, Record, load_records, save_records
from benchmarks.measuring import plain_variables
from triage.cli.progress import open_workbench
from triage.model.observation import Outcome
from triage.model.release import Release
from triage.oracle.reproduction import reproduce
from triage.oracle.workbench import Choices, Workbench
from triage.questions.missing_name import forecast
from triage.questions.source_clues import read_source
from triage.releases.index import DAY
from triage.subjects.kinds import make_subject
from triage.subjects.protocol import Typed
from triage.symptoms.error import lacks_a_name

_PYTHON = Version(platform.python_version())
_MOST_RELEASES, _TIME_LIMIT = 60, 8
# Of a package's histories, so many are kept that have one bad range, and so many that have several.
_KEPT = {False: 3, True: 6}
_FOR_TESTS = ("pytest<9", "setuptools<80", "mock", "pytz", "pyyaml", "simplejson")
_PASSED = ""
Suite = dict[str, str]
"""For each test that ran, how it failed."""


def mine(bench: Workbench, package: str, folder: Path) -> Iterator[Record]:
    listed = bench.index_for().releases(package)
    usable = [each for each in listed if each.has_wheel_for(_PYTHON) and not each.version.is_prerelease]
    releases = usable[-_MOST_RELEASES:]
    # Not the newest, so that later releases can break its tests.
    own = releases[len(releases) * 4 // 5]
    project = _unpack_tests(bench.evidence.sdist(own), folder)
    _uv("venv", "--python", sys.executable, folder / "env")
    _uv("pip", "install", "--python", folder / "env", *_FOR_TESTS, f"{package}=={own.version}")
    _uv("pip", "uninstall", "--python", folder / "env", package)
    beside = _uv("pip", "freeze", "--python", folder / "env")
    if not _run_suite(package, folder, own):
        return
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        suites = list(pool.map(partial(_run_suite, package, folder), releases))
    random = Random(package)
    for outcomes, test in _sample(_histories(suites), random):
        # People mostly report the release that broke.
        span = random.choice([found.span() for found in re.finditer("x+", outcomes)])
        start = span[0] if span[0] and random.random() < 0.6 else random.randrange(*span)
        (project / "requirements.txt").write_text(f"{beside}{package}=={releases[start].version}\n")
        with chdir(project):
            yield from _record(bench, package, test, outcomes, releases, start)


def _uv(*arguments: object) -> str:
    command = [find_uv_bin(), "--quiet", *map(str, arguments)]
    return subprocess.run(command, env=plain_variables(), capture_output=True, text=True, check=True).stdout


def _unpack_tests(sdist: bytes, folder: Path) -> Path:
    with tarfile.open(fileobj=io.BytesIO(sdist)) as archive:
        archive.extractall(folder / "sdist", filter="data")
    for tests in (folder / "sdist").glob("*/test*/"):
        shutil.copytree(tests, folder / "project" / tests.name)
    (folder / "project").mkdir(exist_ok=True)
    (folder / "project" / "pytest.ini").write_text("[pytest]\njunit_family = xunit1\npythonpath = .\n")
    return folder / "project"


def _run_suite(package: str, folder: Path, release: Release) -> Suite | None:
    """None if the release does not install."""
    target = folder / str(release.version)
    install = ("--python", folder / "env", "--no-deps", "--target", target, f"{package}=={release.version}")
    try:
        _uv("pip", "install", *install)
    except subprocess.CalledProcessError:
        return None
    report = target / "report.xml"
    options = ("--continue-on-collection-errors", "--tb=native", "-pno:cacheprovider", f"--junitxml={report}")
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(
            [str(folder / "env" / "bin" / "pytest"), *options],
            cwd=folder / "project",
            env=plain_variables() | {"PYTHONPATH": str(target)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIME_LIMIT,
        )
    return dict(_outcomes(report)) if report.exists() else {}


def _outcomes(report: Path) -> Iterator[tuple[str, str]]:
    for case in ElementTree.parse(report).iter("testcase"):
        file, owner = case.get("file", ""), case.get("classname", "")
        module = file.removesuffix(".py").replace("/", ".")
        if owner.startswith(module) and case.find("skipped") is None and case.find("error") is None:
            test = "::".join([file, *owner.removeprefix(module).split(".")[1:], case.get("name", "")])
            if (failure := case.find("failure")) is None:
                yield test, _PASSED
            else:
                lines = re.findall(rf'{re.escape(file)}", line (\d+)', failure.text or "")
                kind = re.split("[: ]", failure.get("message", ""))[0].replace("assert", "AssertionError")
                yield test, f"{kind} at {lines}"


def _histories(suites: Sequence[Suite | None]) -> dict[str, str]:
    """Each distinct row of outcomes, with a test that has it. Each way in which a test fails is a bug of its own."""
    found: dict[str, str] = {}
    for test in sorted({test for suite in suites for test in suite or ()}):
        ways = {suite[test] for suite in suites if suite and test in suite}
        for way in sorted(ways - {_PASSED}) if _PASSED in ways else ():
            letters = {_PASSED: "o", way: "x"}
            row = ("u" if suite is None else letters.get(suite.get(test, "?"), "-") for suite in suites)
            found.setdefault("".join(row), test)
    return found


def _sample(histories: dict[str, str], random: Random) -> Iterator[tuple[str, str]]:
    kinds = defaultdict(list)
    for outcomes, test in histories.items():
        kinds[bool(re.search("x.*o.*x", outcomes))].append((outcomes, test))
    print(f"{len(kinds[True])} of {len(histories)} histories have several ranges.")
    for has_several, alike in kinds.items():
        yield from random.sample(alike, min(len(alike), _KEPT[has_several]))


def _record(
    bench: Workbench, package: str, test: str, outcomes: str, releases: Sequence[Release], start: int
) -> Iterator[Record]:
    """With the source evidence that triage gathers from the failing test, if that fails when run alone too."""
    typed = Typed(["pytest", test], True, Path("requirements.txt"), f"{_PYTHON.major}.{_PYTHON.minor}")
    oracle = bench.oracle(make_subject(typed, bench))
    oracle, shown = reproduce(oracle, lambda: oracle.baselines.reporter.lock)
    if shown.outcome is Outcome.BUG and shown.error and (uploaded := releases[start].uploaded):
        source = read_source(oracle, package, releases, start)
        outcomes = outcomes.replace("x", "f") if lacks_a_name(shown.error, source.folders) else outcomes
        name = test.partition("[")[0]
        yield Record.of(
            name,
            package,
            outcomes,
            start,
            uploaded + DAY,
            releases,
            _PYTHON,
            source.clues(),
            forecast(oracle, package, releases, start),
        )


def main() -> None:
    with open_workbench(Choices()) as bench:
        for package in sys.argv[1:]:
            with tempfile.TemporaryDirectory(prefix="mine-") as folder:
                mined = list(mine(bench, package, Path(folder)))
            save_records([*(each for each in load_records(MINED) if each.package != package), *mined], MINED)


if __name__ == "__main__":
    main()
