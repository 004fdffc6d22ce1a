"""One run of a scenario in one lock."""

import errno
import os
import re
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from triage.model.errors import MachineFault
from triage.model.lock import Unavailable
from triage.model.observation import Observation, ProbeKey, Raised
from triage.model.scenario import Scenario
from triage.model.settings import SandboxTable
from triage.model.sources import Sources
from triage.probe.devices import Gpu, blame_device
from triage.probe.report import Report, ReportReader, read_report
from triage.probe.sandbox import sandboxed
from triage.probe.symptoms import find_symptom
from triage.process.supervisor import Finished, OverLimit, Supervisor, scratch_folder

_HARNESS = Path(__file__).with_name("harness.py")
_PASSED_ON = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
_PASSED_ON_WITH_GPU = ("CUDA_HOME", "CUDA_PATH", "TORCH_CUDA_ARCH_LIST")
_NEARLY_FULL = 10**6


@dataclass(frozen=True)
class Job:
    """All that a machine needs for one probe."""

    scenario: Scenario
    key: ProbeKey
    sources: Sources
    trace: bool = False
    sandbox: SandboxTable | None = None

    @property
    def gpus(self) -> int:
        return self.scenario.options.gpus if self.key.device == "cuda" else 0


class _KernelLine:
    """Looks for the stand-in's line in the stream itself, since the log may have lost its middle."""

    def __init__(self) -> None:
        self.seen = False
        self._carried = b"\n"

    def __call__(self, chunk: bytes) -> None:
        text = self._carried + chunk
        if not self.seen and b"TRIAGE_CLEAR" in text:
            self.seen = bool(re.search(rb"[\r\n]TRIAGE_CLEAR[\r\n]", text))
        self._carried = text[-16:]


def scenario_variables(device: str, workaround: str) -> dict[str, str]:
    variables = {"TRIAGE_DEVICE": device, "TRIAGE_WORKAROUND": workaround}
    return variables | ({"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {})


def run_probe(
    job: Job, python: Path, cards: Sequence[Gpu], supervisor: Supervisor
) -> tuple[Observation, list[str]]:
    """What the script showed, and the files in site-packages that it imported."""
    scenario, kernel, kills_before = job.scenario, _KernelLine(), _out_of_memory_kills()
    with scratch_folder() as scratch:
        script = _lay_out(scenario, scratch)
        finished, report = _run(job, python, cards, script, supervisor, kernel)
        if finished.exit_status != 0 and shutil.disk_usage(scratch).free < _NEARLY_FULL:
            raise MachineFault(
                f"The disk that holds {scratch.parent} filled up during a probe. Free some space."
            )
    if finished.exit_status == -signal.SIGKILL and _out_of_memory_kills() > kills_before:
        raise MachineFault("The machine ran out of memory during a probe. Try fewer --jobs.")
    observation = Observation(
        key=job.key,
        scenario=scenario.name,
        observed_at=datetime.now(UTC),
        seconds=round(finished.seconds, 3),
        time_limit=scenario.options.timeout,
        exit_status=finished.exit_status,
        started=report.started,
        reached_kernel=kernel.seen,
        errors=ReportReader(scenario, script).errors(report.errors, finished.exit_status, finished.output),
        log=finished.output,
        hardware="; ".join(dict.fromkeys(map(str, cards))),
        executed=tuple((path, line) for file, line in report.executed if (path := _in_site_packages(file))),
    )
    if cards:
        blame_device(observation, cards)
    if not (scenario.symptom and find_symptom(scenario.symptom, observation.errors)):
        _blame_machine(observation.errors, in_sandbox=bool(job.sandbox))
    return observation, [path for file in report.imported if (path := _in_site_packages(file))]


def _run(
    job: Job, python: Path, cards: Sequence[Gpu], script: Path, supervisor: Supervisor, kernel: _KernelLine
) -> tuple[Finished, Report]:
    scratch, limits = script.parent.parent, job.sandbox
    report_file = scratch / "report.json"
    report_file.touch()
    command: Sequence[str | Path] = [
        python,
        _HARNESS,
        script,
        report_file,
        *(["--trace"] if job.trace else []),
    ]
    if limits:
        readable = (python.resolve().parent.parent, python.parent.parent, _HARNESS)
        command = sandboxed(
            command, limits, scratch=scratch, report=report_file, readable=readable, cards=cards
        )
    try:
        finished = supervisor.run(
            command,
            scratch=scratch,
            cwd=script.parent,
            env=_variables(job.key, python, scratch, cards),
            seconds=job.scenario.options.timeout,
            memory=limits.memory if limits else 0,
            processes=limits.processes if limits else 0,
            watch=kernel,
        )
    except OverLimit as excess:
        raise Unavailable(f"went over the sandbox's limit on {excess}") from excess
    report = read_report(report_file)
    if limits and not report.started and finished.output.startswith(("bwrap:", "prlimit:")):
        raise MachineFault(f"The sandbox failed: {finished.output.strip()[:300]}")
    # bubblewrap reports a signal as a shell does.
    if limits and (finished.exit_status or 0) - 128 in range(1, signal.NSIG) and not report.errors:
        finished = replace(finished, exit_status=128 - (finished.exit_status or 0))
    return finished, report


def _in_site_packages(file: str) -> str | None:
    return (
        file.rpartition("/site-packages/")[2] if "/site-packages/" in file and file.endswith(".py") else None
    )


def _lay_out(scenario: Scenario, scratch: Path) -> Path:
    """Copies, so that neither the probe nor an edit in mid-run changes what the next probe runs."""
    script = scratch / "work" / scenario.path.name
    for folder in (script.parent, scratch / "home", scratch / "tmp"):
        folder.mkdir()
    for name, data in scenario.companions.items():
        (script.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (script.parent / name).write_bytes(data)
    script.write_text(scenario.source, encoding="utf-8")
    return script


def _variables(key: ProbeKey, python: Path, scratch: Path, cards: Sequence[Gpu]) -> dict[str, str]:
    passed_on = (*_PASSED_ON, *(_PASSED_ON_WITH_GPU if cards else ()))
    return {
        **{name: os.environ[name] for name in passed_on if name in os.environ},
        **scenario_variables(key.device, key.workaround),
        "CUDA_VISIBLE_DEVICES": ",".join(card.uuid for card in cards),
        "PATH": f"{python.parent}:/usr/local/bin:/usr/bin:/bin",
        "VIRTUAL_ENV": str(python.parent.parent),
        "HOME": str(scratch / "home"),
        "TMPDIR": str(scratch / "tmp"),
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONFAULTHANDLER": "1",
        "PYTHONUNBUFFERED": "1",
    }


def _blame_machine(errors: tuple[Raised, ...], *, in_sandbox: bool) -> None:
    for error in errors:
        if in_sandbox and error.errno in (errno.ENOSPC, errno.EFBIG):
            raise Unavailable("went over the sandbox's limit on disk")
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise MachineFault(f"A probe ran out of disk space ({error}). Free some space.")
        if "socket.gaierror" in error.ancestry or error.errno in (errno.ENETDOWN, errno.ENETUNREACH):
            raise Unavailable(f"the script needs a network, and has none here ({errors[0]})")


def _out_of_memory_kills() -> int:
    try:
        count = re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE)
    except OSError:
        return 0
    return int(count[1]) if count else 0
