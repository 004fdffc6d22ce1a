"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from triage.oracle.workbench import Choices, Workbench

ScenarioNames = Annotated[
    list[str] | None, Argument(metavar="[SCENARIO]...", help="By default, all in scenarios/.")
]
Json = Annotated[bool, Option("--json", help="Put one JSON document on standard output.")]
Markdown = Annotated[bool, Option("--markdown", help="Print Markdown, to paste into a thread.")]
Full = Annotated[bool, Option("--full", help="Run every release of each axis.")]
Pre = Annotated[bool, Option("--pre", help="Include pre-releases.")]
WithCatalogue = Annotated[bool, Option(help="Use the known bugs that come with triage.")]
Repeat = Annotated[
    bool, Option("--repeat", help="The script is flaky: repeat probes until the answer is sure.")
]
Sandbox = Annotated[
    bool,
    Option("--sandbox", help="Run the script under bubblewrap, with no network or home. A report always is."),
]


class Extra(StrEnum):
    LOGS = "logs"
    SOURCE = "source"


Include = Annotated[
    list[Extra] | None,
    Option(help="Also publish the runs' logs, or your scenarios' source. Repeat it for both."),
]


def _choices(
    jobs: Annotated[
        int | None, Option("--jobs", "-j", min=1, help="Probes at once. By default, one for each core.")
    ] = None,
    index_url: Annotated[str | None, Option(metavar="URL", help="The package index.")] = None,
    find_links: Annotated[
        list[str] | None, Option(metavar="DIR_OR_URL", help="More wheels and sdists.")
    ] = None,
    no_index: Annotated[bool, Option("--no-index", help="Use only --find-links.")] = False,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Option(help="auto gives a GPU to scenarios that ask for one.")
    ] = "auto",
    torch_backend: Annotated[
        str | None, Option(metavar="NAME", help="PyTorch's own index: cpu, cu121, ...")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Probe on this Dask cluster's workers.")
    ] = None,
) -> "Choices":
    import re

    from triage.model.errors import BadInput
    from triage.model.sources import Sources, locate
    from triage.oracle.workbench import Choices

    if torch_backend and not re.fullmatch(r"auto|cpu|xpu|cu\d+|rocm[\d.]+", torch_backend):
        raise BadInput(f"--torch-backend {torch_backend}: expected auto, cpu, or a CUDA build such as cu121.")
    sources = Sources(
        index_url=locate(index_url, Path.cwd()) if index_url else None,
        find_links=tuple(locate(link, Path.cwd()) for link in find_links or ()),
        no_index=no_index,
        torch_backend=torch_backend,
    )
    return Choices(jobs, sources, device, scheduler=scheduler)


def taking(make: Callable[..., object]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the parameters of `make`, and passes it the result as its first argument."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        shared = inspect.signature(make).parameters
        first, *own = inspect.signature(command).parameters.values()

        @functools.wraps(command)
        def with_made(**arguments: Any) -> None:
            made = make(**{name: arguments.pop(name) for name in shared})
            command(**{first.name: made}, **arguments)

        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
        vars(with_made)["__signature__"] = inspect.Signature(parameters)
        with_made.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_made

    return decorate


probing = taking(_choices)


def workbench(choices: "Choices", **changes: Any) -> AbstractContextManager["Workbench"]:
    from dataclasses import replace

    from triage.cli.progress import open_workbench

    return open_workbench(replace(choices, **changes))
