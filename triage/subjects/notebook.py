"""A notebook as a subject: its cells as one script, and its pip lines as requirements.

IPython finds the magics, but is not installed for the probes, where it would change the environment.
"""

import ast
import json
import re
import shlex
import sys
from dataclasses import dataclass, field, replace
from inspect import CO_COROUTINE
from pathlib import Path
from textwrap import indent

from triage.model.errors import BadInput
from triage.model.subject import Subject
from triage.model.text import read_text
from triage.subjects.command import among_user_files
from triage.subjects.pip_lines import PipLines, is_installer
from triage.subjects.protocol import Machine, Typed
from triage.subjects.settling import Additions

_LARGEST = 200 * 10**6
# Up to a new line, `;` or `&&` that stands outside quotes.
_COMMAND = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|(?!&&)[^;\n])+""")
_RUN_THEIR_CODE = ("time", "timeit", "capture", "prun", "python", "python3")
_CHANGE_NOTHING = {
    *(
        "matplotlib",
        "config",
        "load_ext",
        "reload_ext",
        "autoreload",
        "aimport",
        "pinfo",
        "pinfo2",
        "precision",
        "xmode",
    ),
    *(
        "who",
        "whos",
        "pwd",
        "ls",
        "lsmagic",
        "history",
        "pdb",
        "autosave",
        "tensorboard",
        "watermark",
        "colors",
        "clear",
    ),
    *("html", "HTML", "markdown", "latex", "javascript", "js", "svg"),
}
_CALL = re.compile(
    r"^(?P<margin>[ \t]*)(?P<target>[\w., ]+= *)?get_ipython\(\)\.(?P<method>system|getoutput|run_(?:line|cell)_magic)"
    r"""\((?P<arguments>(?:(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?:, )?){1,3})\)$""",
    re.MULTILINE,
)
_PRELUDE = """\
import asyncio as _asyncio, os as _os, re as _re, runpy as _runpy, subprocess as _subprocess
_os.environ.setdefault("MPLBACKEND", "Agg")
def display(*values, **options):
    for value in values:
        if value is not None:
            print(repr(value))
def _expand(text):
    known = lambda found: str(globals().get(found[1] or found[2], found[0]))
    return _re.sub(r"\\{(\\w+)\\}|\\$(\\w+)", known, text)
def _shell(command):
    _subprocess.run(["bash", "-c", _expand(command)])
def _shell_lines(command):
    return _subprocess.getoutput(_expand(command)).splitlines()
"""
_AWAITING = """\
_loop = globals().get("_loop") or _asyncio.new_event_loop()
_loop.run_until_complete(eval(compile({}, __file__, "exec", {})))"""


def as_notebook(typed: Typed, machine: Machine) -> Subject | None:
    path = Path(typed.words[0])
    if path.suffix.lower() != ".ipynb" or typed.words[1:]:
        return None
    cells, python = read_notebook(path)
    translation = _Translation(path, PipLines(path.parent))
    code = [translation.cell(number, source) for number, source in enumerate(cells, start=1)]
    script = path.resolve().with_name(f"{path.name}.py")
    subject = among_user_files(
        typed,
        machine,
        ["python", script.name],
        path.stem,
        script=script,
        # The notebook's file also holds outputs, which change nothing.
        replaced={script: "\n".join([*translation.futures, _PRELUDE, *code]), path.resolve(): ""},
        start=script.parent,
        additions=Additions(translation.pip_lines.environment(), translation.pip_lines.upgraded, python),
    )
    return replace(subject, notes=(*subject.notes, *translation.notes))


def read_notebook(path: Path) -> tuple[list[str], str | None]:
    """The code cells, and the kernel's Python."""
    if path.is_file() and path.stat().st_size > _LARGEST:
        raise BadInput(
            f"{path} is over {_LARGEST // 10**6} MB. Clear its outputs: "
            f"jupyter nbconvert --clear-output {shlex.quote(str(path))}"
        )
    try:
        notebook = json.loads(read_text(path))
        cells = notebook["cells"] if "worksheets" not in notebook else notebook["worksheets"][0]["cells"]
        code = [
            "".join(cell.get("source", cell.get("input"))) for cell in cells if cell["cell_type"] == "code"
        ]
        language = notebook.get("metadata", {}).get("language_info", {})
        name, version = language.get("name", "python"), language.get("version")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problem = (
            f"{path}:{error.lineno}: not valid JSON ({error.msg})"
            if isinstance(error, json.JSONDecodeError)
            else f"{path} has no cells as a notebook does"
        )
        raise BadInput(
            f"{problem}. Open it in Jupyter and save it again, or put its code in a script: triage bisect SCRIPT.py"
        ) from error
    if name != "python" or not any(map(str.strip, code)):
        raise BadInput(f"{path} has no Python code to run. For a script: triage bisect SCRIPT.py")
    return [each.replace("\r\n", "\n") for each in code], version if isinstance(
        version, str
    ) and version.startswith("3.") else None


@dataclass
class _Translation:
    path: Path
    pip_lines: PipLines
    futures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _place: str = ""

    def cell(self, number: int, source: str) -> str:
        self._place = f"{self.path}, code cell {number}"
        code = self._plain(source)
        try:
            tree = ast.parse(code)
            needs_loop = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT).co_flags & CO_COROUTINE
        except (SyntaxError, ValueError) as error:
            # It may be written for a newer Python than this one, so the probe has the last word.
            self.notes.append(
                f"{self._place} is not valid in Python {sys.version_info.major}.{sys.version_info.minor}: {error}."
            )
            return f"# Cell {number}\n{code}"
        lines = code.split("\n")
        for node in tree.body:
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                self.futures.append(ast.unparse(node))
                lines[node.lineno - 1 : node.end_lineno] = [""] * (1 + (node.end_lineno or 0) - node.lineno)
        # A cell shows its last value, and many bugs lie in showing one.
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr) and last.col_offset == 0 and not code.rstrip().endswith(";"):
            lines[last.lineno - 1 :] = [f"display(({ast.get_source_segment(code, last)}))"]
        code = "\n".join(lines)
        return f"# Cell {number}\n" + (
            _AWAITING.format(repr(code), ast.PyCF_ALLOW_TOP_LEVEL_AWAIT) if needs_loop else code
        )

    def _plain(self, source: str) -> str:
        """IPython writes each magic as a call on a line of its own, which is then replaced."""
        from IPython.core.inputtransformer2 import TransformerManager

        def replaced(call: re.Match[str]) -> str:
            margin, target, method = call.group("margin", "target", "method")
            code = self._call(method, target or "", *ast.literal_eval(f"({call['arguments']},)"))
            return indent(code.strip("\n") or "pass", margin)

        transformed = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
        return _CALL.sub(replaced, transformed)

    def _call(self, method: str, target: str, name: str, line: str = "", body: str = "") -> str:
        if method in ("system", "getoutput"):
            return self._shell(name, target)
        if name in ("pip", "conda", "mamba", "micromamba", "uv"):
            return self._shell(f"{name} {line}", target)
        if name in ("bash", "sh", "sx", "system", "mkdir", "rm", "cp", "mv"):
            return self._shell(body or (line if name in ("sx", "system") else f"{name} {line}"), target)
        if name in _RUN_THEIR_CODE:
            return self._plain(body) if body else target + re.sub(r"^(-[nrps] ?\S+ +|-[oqtc] +)*", "", line)
        if name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)[= ] *(.*)", line)):
            return f"_os.environ[{setting[1]!r}] = _expand({setting[2]!r})"
        if name == "cd":
            return f"_os.chdir(_expand({' '.join(shlex.split(line))!r}))"
        if name in ("writefile", "file"):
            return (
                f"with open({line.split()[-1]!r}, {'a' if '-a' in line.split() else 'w'!r}, "
                f"encoding='utf-8') as _file:\n    _file.write({body!r})"
            )
        if name == "run" and line.endswith(".py"):
            return f"globals().update(_runpy.run_path({line.split()[-1]!r}, globals(), '__main__'))"
        if name not in (*_CHANGE_NOTHING, "env"):
            self.notes.append(f"{self._place}: the magic %{name} is not supported, and was left out.")
        return f"{target}None" if target else ""

    def _shell(self, commands: str, target: str) -> str:
        parts = [each.removeprefix("&") for each in _COMMAND.findall(commands.replace("\\\n", " "))]
        for part in filter(is_installer, parts):
            self.pip_lines.add(part, self._place)
        # Whatever else pip would do, it must not do to the probe's packages.
        rest = [part for part in parts if not is_installer(part)]
        commands = commands if rest == parts else "\n".join(rest)
        if not (commands.strip() or target):
            return ""
        return f"{target}{'_shell_lines' if target else '_shell'}({commands!r})"
