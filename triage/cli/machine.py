"""The commands about the machine and its disk."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from triage.cli.options import Json, probing
from triage.model.errors import BadInput, MachineFault

if TYPE_CHECKING:
    from triage.oracle.workbench import Choices

commands = Typer()


@commands.command()
@probing
def doctor(choices: "Choices", as_json: Json = False) -> None:
    """Check what this machine offers: uv, interpreters, the index, GPUs, the sandbox and the disk."""
    from triage.cli.doctor import examine
    from triage.cli.options import workbench
    from triage.cli.output import report
    from triage.render.terminal import table, text

    with workbench(choices) as bench:
        checks = examine(bench)
    styles = {"ok": "green", "absent": "yellow", "failed": "bold red"}
    rows = [
        (text(check.name), text(check.state, styles[check.state]), text(check.detail)) for check in checks
    ]
    healthy = all(check.state != "failed" for check in checks)
    document = {"schema": 1, "ok": healthy, "checks": [check._asdict() for check in checks]}
    report(document, [table(("check", "state", "detail"), rows, unbroken=2)], as_json=as_json)
    if not healthy:
        raise Exit(MachineFault.exit_status)


@commands.command()
def gc(
    budget: Annotated[str | None, Option(metavar="SIZE", help="Shrink to this, such as 10GB.")] = None,
    everything: Annotated[bool, Option("--all", help="Remove all that no running probe is using.")] = False,
    as_json: Json = False,
) -> None:
    """Shrink the cache to its budget, oldest first. Observations are never removed."""
    from contextlib import closing

    from pydantic import ByteSize, TypeAdapter, ValidationError

    from triage.cli.output import report
    from triage.envs.toolchain import Toolchains
    from triage.model.progress import Progress
    from triage.model.settings import load_settings
    from triage.process.supervisor import Supervisor
    from triage.render.terminal import text

    settings = load_settings(Path.cwd())
    try:
        limit = 0 if everything else TypeAdapter(ByteSize).validate_python(budget or settings.disk_budget)
    except ValidationError as error:
        raise BadInput(f"--budget {budget}: expected a size, such as 500MB or 10GB.") from error
    with closing(Supervisor()) as supervisor:
        done = Toolchains(settings.cache, limit, supervisor, Progress()).budget.evict(limit)
    freed, left = (
        ByteSize(max(size, 0)).human_readable(decimal=True) for size in (done.before - done.after, done.after)
    )
    document = {
        "schema": 1,
        "before": done.before,
        "after": done.after,
        "budget": limit,
        "evicted": done.evicted,
    }
    report(document, [text(f"Freed {freed}. {settings.cache} holds {left}.")], as_json=as_json)


@commands.command()
def worker(
    address: Annotated[str | None, Argument(metavar="ADDRESS", help="The Dask scheduler's.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="The same as the argument.")] = None,
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Probes at once.")] = None,
    host: Annotated[
        str | None, Option(help="The address at which the scheduler reaches this machine.")
    ] = None,
) -> None:
    """Run probes for a cluster, offering this machine's GPUs and interpreters."""
    from triage.cli.progress import TerminalProgress
    from triage.cluster.worker import serve
    from triage.model.settings import load_settings

    if not (address := address or scheduler):
        raise BadInput("Give the scheduler's address, such as tcp://127.0.0.1:8786.")
    serve(address, jobs or load_settings(Path.cwd()).jobs, host, TerminalProgress())
