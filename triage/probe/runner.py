"""One run of a subject in one lock."""

import errno
import os
import re
import shutil
import signal
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from triage.envs.copies import WorkingCopy
from triage.envs.guests import hosting
from triage.envs.virtualenvs import Virtualenv
from triage.model.cause import Cause, Unavailable
from triage.model.disk import NO_ROOM, NO_ROOM_WORDS, check_room, full_disk
from triage.model.errors import MachineFault
from triage.model.files import fence_for_git, stamp_of
from triage.model.observation import Observation, Readings
from triage.model.subject import Command
from triage.probe.devices import Gpu, blame_device, watching_memory
from triage.probe.job import Job
from triage.probe.launch import HARNESS, Launch, launch_command, launch_scenario
from triage.probe.preloading import Parent
from triage.probe.readings import take_readings, watchers
from triage.probe.report import Report
from triage.probe.sandbox import folders_of, sandboxed
from triage.probe.variables import is_a_download, login_files, model_folders, probe_variables, secrets_of
from triage.process.supervisor import Finished, OverLimit, Supervisor, scratch_folder
from triage.process.system import out_of_memory_kills
from triage.symptoms.error import find

_WARMED_UP = ("slow", "memory", "profile")


class Probed(NamedTuple):
    observation: Observation
    imported: list[str]
    """The sources in site-packages that it imported."""
    claims: bool
    """Whether it listened on a fixed address, or rewrote a file outside its own folders."""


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


def run_probe(
    job: Job,
    virtualenv: Virtualenv,
    files: WorkingCopy | None,
    cards: Sequence[Gpu],
    supervisor: Supervisor,
    parent: Parent | None = None,
) -> Probed:
    with scratch_folder() as scratch:
        first = _observe(job, virtualenv, files, cards, supervisor, scratch, parent)
        if (
            job.watch not in _WARMED_UP
            or first[0].exit_status is None
            or not _has_cached(scratch, virtualenv)
        ):
            return first
        # What was compiled or cached for a first run would not be paid for again. Results must not be reused.
        for folder in ("work", "home/datasets"):
            shutil.rmtree(scratch / folder, ignore_errors=True)
        second = _observe(job, virtualenv, files, cards, supervisor, scratch)
        return second if second[0].exit_status == first[0].exit_status else first


def _has_cached(scratch: Path, virtualenv: Virtualenv) -> bool:
    left = (path for folder in ("home", "tmp") for path in (scratch / folder).rglob("*") if path.is_file())
    return (
        any("/pytest-of-" not in str(path.relative_to(scratch)) for path in left) or virtualenv.has_changed()
    )


def _observe(
    job: Job,
    virtualenv: Virtualenv,
    files: WorkingCopy | None,
    cards: Sequence[Gpu],
    supervisor: Supervisor,
    scratch: Path,
    parent: Parent | None = None,
) -> Probed:
    kernel, kills_before, python = _KernelLine(), out_of_memory_kills(), virtualenv.python
    # The temporary folder, and the folder of the slots, which holds the copies of the user's files too.
    written_to = scratch.parent, virtualenv.root.parents[1]
    (events := scratch / "readings").write_bytes(b"")
    secrets = secrets_of(job)

    def storable(text: str) -> str:
        return secrets.masked(launch.tidy(text))

    with (
        _launch(job, virtualenv, files, scratch) as launch,
        hosting(virtualenv.root, watchers(job.watch, virtualenv.site, events)),
    ):
        variables = {**probe_variables(job, python, scratch, cards), **launch.variables, **job.variables}
        variables |= fence_for_git(*written_to)
        forked = parent and parent.command(launch.arguments, python)
        command = forked or launch.arguments
        if job.sandbox:
            command = sandboxed(
                command,
                job.sandbox,
                scratch=scratch,
                writable=(scratch / "report", events),
                readable=(*folders_of(python), virtualenv.root, HARNESS, *model_folders()),
                hidden=login_files(),
                cards=cards,
                start=launch.folder,
                files=files.root if files else None,
            )
        with watching_memory(cards if job.watch == "memory" else ()) as on_cards:
            finished, report = _run(job, command, launch, variables, scratch, supervisor, kernel)
        finished = replace(finished, memory=finished.memory + max(on_cards))
        readings = take_readings(job.watch, events, launch, finished, storable) if job.watch else Readings()
        if parent and forked:
            readings = replace(readings, preloaded=tuple(parent.loaded))
            inputs = (path for path in report.inputs if not Path(path).is_relative_to(parent.root))
            report = replace(report, inputs=tuple(inputs))
        errors = launch.errors(report, finished.exit_status, finished.output)
        cut_short = launch.cut_short(report) if finished.exit_status == 0 and not errors else ""
        if finished.exit_status != 0:
            check_room(*written_to)
    if finished.exit_status == -signal.SIGKILL and out_of_memory_kills() > kills_before:
        raise MachineFault("The machine ran out of memory during a probe. Try fewer --jobs.")

    site = f"{virtualenv.root}/{virtualenv.site}/"
    used = [file.removeprefix(site) for file in report.imported if file.startswith(site)]
    # A tool that is a compiled program, as ruff is, imports nothing.
    program = os.path.relpath(launch.arguments[0], site)
    observation = Observation(
        key=job.key,
        scenario=job.name,
        observed_at=datetime.now(UTC),
        seconds=round(finished.seconds, 3),
        time_limit=job.seconds,
        exit_status=finished.exit_status,
        started=report.started,
        reached_kernel=kernel.seen,
        errors=tuple(replace(error, message=storable(error.message)) for error in errors),
        log=storable(_with_childs_output(finished.output, report)),
        hardware="; ".join(dict.fromkeys(map(str, cards))),
        executed=tuple(
            (file.removeprefix(site), line)
            for file, line in report.executed
            if file.startswith(site) and file.endswith(".py")
        ),
        imported=virtualenv.packages_of([program, *(file for file in used if not _is_read_by_all(file))]),
        passed=report.passed,
        cut_short=cut_short,
        inputs={}
        if job.sandbox
        else {path: stamp_of(path) for path in report.inputs if not is_a_download(path)},
        readings=readings,
    )
    if cards:
        blame_device(observation, cards)
    if not (job.declared and find(job.declared, observation.errors)):
        _blame_machine(observation, in_sandbox=bool(job.sandbox))
    return Probed(observation, [file for file in used if file.endswith(".py")], report.claims)


def _with_childs_output(log: str, report: Report) -> str:
    """What a failed child printed into a pipe comes before the traceback, as if there had been no pipe."""
    printed = "".join(f"{link.child_output.rstrip()}\n" for link in report.errors if link.child_output)
    before, heading, rest = log.rpartition("Traceback (most recent call last):")
    return f"{before}{printed}{heading}{rest}"


def _is_read_by_all(file: str) -> bool:
    """Python reads these of every package, whether or not it is used."""
    return ".dist-info/" in file or file.endswith(".pth") or file.startswith("_distutils_hack/")


def _launch(
    job: Job, virtualenv: Virtualenv, files: WorkingCopy | None, scratch: Path
) -> AbstractContextManager[Launch]:
    for name in ("home", "tmp"):
        (scratch / name).mkdir(exist_ok=True)
    (report := scratch / "report").write_bytes(b"")
    if isinstance(job.program, Command):
        assert files
        return launch_command(job.program, virtualenv, files, report)
    return launch_scenario(job.program, virtualenv.python, scratch, report, trace=job.trace)


def _run(
    job: Job,
    command: Sequence[str | Path],
    launch: Launch,
    variables: Mapping[str, str],
    scratch: Path,
    supervisor: Supervisor,
    kernel: _KernelLine,
) -> tuple[Finished, Report]:
    limits = job.sandbox
    try:
        finished = supervisor.run(
            command,
            scratch=scratch,
            cwd=launch.folder,
            env=variables,
            seconds=job.seconds,
            memory=limits.memory if limits else 0,
            processes=limits.processes if limits else 0,
            watch=kernel,
            closely=job.watch,
            cancellable=True,
        )
    except OverLimit as excess:
        raise Unavailable(Cause.OVER_LIMIT, f"went over the sandbox's limit on {excess}") from excess
    report = launch.report()
    if (
        limits
        and not (report.imported or report.errors)
        and finished.output.startswith(("bwrap:", "prlimit:", "cp:"))
    ):
        raise MachineFault(f"The sandbox failed: {finished.output.strip()[:300]}")
    # bubblewrap reports a signal as a shell does.
    if limits and (finished.exit_status or 0) - 128 in range(1, signal.NSIG) and not report.errors:
        finished = replace(finished, exit_status=128 - (finished.exit_status or 0))
    return finished, report


def _blame_machine(observation: Observation, *, in_sandbox: bool) -> None:
    """A program that cleans up after itself leaves the disk with room again, so its words count too."""
    numbers = (*NO_ROOM, errno.EFBIG) if in_sandbox else NO_ROOM
    complaints = [
        str(error)
        for error in observation.errors
        if error.errno in numbers or NO_ROOM_WORDS.search(error.message)
    ]
    if observation.exit_status and all(not error.frames for error in observation.errors):
        complaints += NO_ROOM_WORDS.findall(observation.log)
    if complaints and in_sandbox:
        raise Unavailable(Cause.OVER_LIMIT, "went over the sandbox's limit on disk")
    if complaints:
        raise full_disk(f"a probe met {complaints[0][:200]}")
