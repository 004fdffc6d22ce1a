"""`nox -s bench [-- NAME...]`. Each benchmark prints a Markdown table; docs/performance.md has the method."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = (
    "catalogue",
    "names",
    "speed",
    "replay",
    "matrix",
    "tables",
    "suite",
    "histories",
    "light",
    "overhead",
    "store",
    "flaky",
    "steps",
    "worlds",
    "safeguards",
    "site",
    "paste_box",
    "webhooks",
    "cluster",
)


def main() -> None:
    chosen = sys.argv[1:] or NAMES
    if unknown := set(chosen) - set(NAMES):
        sys.exit(f"There is no benchmark called {unknown.pop()}. Choose among {', '.join(NAMES)}.")
    for name in chosen:
        benchmark = import_module(f"benchmarks.{name}")
        print(f"\n## {name}: {benchmark.__doc__}\n", flush=True)
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            for number, row in enumerate(benchmark.measure(Path(folder))):
                print(f"| {' | '.join(map(str, row))} |", flush=True)
                if number == 0:
                    print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
