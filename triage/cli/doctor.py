"""What this machine can and cannot do."""

import shutil
from collections.abc import Callable
from typing import Literal, NamedTuple

from triage.model.errors import MachineFault, TriageError
from triage.oracle.workbench import Workbench
from triage.probe.devices import find_gpus, why_no_gpus
from triage.probe.sandbox import check_sandbox


class Check(NamedTuple):
    name: str
    state: Literal["ok", "absent", "failed"]
    """Without what is `absent`, only some features are lost."""
    detail: str


def examine(bench: Workbench) -> list[Check]:
    settings, index = bench.settings, bench.index_for()

    def ask_index() -> str:
        releases = index.releases("pip")
        undated = releases and not any(release.uploaded for release in releases)
        return f"{index}{', which gives no upload times, so dependencies cannot be dated' if undated else ''}"

    def list_pythons() -> str:
        pythons = bench.pythons.at_hand()
        return ", ".join(str(python.version) for python in pythons)

    def measure_cache() -> str:
        sizes = bench.toolchains.budget.usage(), settings.disk_budget, shutil.disk_usage(settings.cache).free
        return "{}: {:.1f} of {:.1f} GB used, {:.1f} GB free".format(
            settings.cache, *(size / 1e9 for size in sizes)
        )

    def list_gpus() -> str:
        if not (gpus := find_gpus()):
            raise MachineFault(why_no_gpus())
        return "; ".join(map(str, gpus))

    def try_sandbox() -> str:
        check_sandbox()
        return "bubblewrap works"

    return [
        _check("uv", lambda: bench.toolchains[index.sources].uv.run(["--version"]).strip()),
        _check("interpreters", list_pythons),
        _check("index", ask_index),
        _check("database", lambda: f"{settings.db}: {len(bench.observations):,} observations"),
        _check("cache", measure_cache),
        _check("settings", lambda: str(settings.file or "defaults")),
        _check("gpus", list_gpus, "GPU scenarios run on stand-ins, or not at all"),
        _check("sandbox", try_sandbox, "--sandbox and the bot's bisections need it"),
        _check("compiler", lambda: shutil.which("cc") or "", "releases without a wheel may not build"),
        _check("git", lambda: shutil.which("git") or "", "--commits and --head need it"),
    ]


def _check(name: str, look: Callable[[], str], without: str = "") -> Check:
    try:
        if detail := look():
            return Check(name, "ok", detail)
        raise MachineFault("None found.")
    except TriageError as error:
        return (
            Check(name, "absent", f"{error} {without[0].upper()}{without[1:]}.")
            if without
            else Check(name, "failed", str(error))
        )
