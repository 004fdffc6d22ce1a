"""The list of commands in `triage --help`, grouped by what the user wants."""

from typing import Any

from typer.core import TyperGroup

TOPICS = {
    "Get an environment that works": ("repair", "upgrade", "stack"),
    "Look up a known bug, without running anything": ("explain", "check", "parse"),
    "Find the release that broke it, and a fix": ("bisect", "blame", "advise"),
    "Find the releases that you can use": ("bounds", "grid"),
    "Try one environment": ("run", "lock"),
    "Keep and publish known bugs": ("new", "matrix", "watch", "catalogue", "site", "bot"),
    "Stored results": ("list", "forget", "export", "import"),
    "This machine": ("doctor", "gc", "worker"),
}


class CommandsByTopic(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for topic, names in TOPICS.items():
            with formatter.section(topic):
                formatter.write_dl([(name.ljust(width), self._first_paragraph(name)) for name in names])

    def _first_paragraph(self, name: str) -> str:
        return (self.commands[name].help or "").partition("\n\n")[0]
