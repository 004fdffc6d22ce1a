"""What the source says of a symbol, held against a real import of the same files."""

import subprocess
import sys
import textwrap

import pytest

from triage.drafting.asking import asking_code
from triage.model.observation import Frame, Raised
from triage.model.symbol import Presence, Symbol
from triage.names.errors import missing_in
from triage.names.files import Files, Folder
from triage.names.lookup import look_up, meant_by
from triage.names.modules import Modules
from triage.names.successors import way_forward
from triage.names.uses import uses_in

LAZY = """
import importlib, pathlib, re, types
class _LazyModule(types.ModuleType):
    def __init__(self, name, file, structure):
        super().__init__(name)
        self.__path__, self._homes = [str(pathlib.Path(file).parent)], {n: m for m in structure for n in structure[m]}
    def __getattr__(self, name):
        if name not in self._homes:
            raise AttributeError(name)
        return getattr(importlib.import_module(f"{self.__name__}.{self._homes[name]}"), name)
def define_import_structure(file):
    found = {path.stem: path.read_text().partition("__all__")[2] for path in pathlib.Path(file).parent.glob("m*.py")}
    return {module: re.findall(r"\\w+", listed) for module, listed in found.items()}
"""
FILES = {
    "lib/__init__.py": """
        from typing import TYPE_CHECKING
        from . import _impl as _hidden
        from ._impl import Base as Renamed
        from .starred import *
        from .unlisted import *
        if TYPE_CHECKING:
            from ._impl import OnlyTyped
        try:
            from ._impl import helper
        except ImportError:
            helper = None
        scratch = 1
        del scratch
    """,
    "lib/starred.py": "__all__ = ['listed']\n__all__ += ['added']\nlisted = added = left_out = 1",
    "lib/unlisted.py": "public = _private = 1",
    "lib/gone.py": "raise ImportError(\"No module named 'lib.gone'\")",
    "lib/_impl.py": """
        import dataclasses, functools
        class OnlyTyped: pass
        def helper(a, *, b=1): pass
        def passes_on(**kwargs): return helper(0, **kwargs)
        def pops(**kwargs): kwargs.pop("size", None); return helper(0, **kwargs)
        def swallows(**kwargs): pass
        def renaming(old, new_name):
            def decorate(function):
                @functools.wraps(function)
                def wrapper(**kwargs):
                    return function(**{new_name if key == old else key: value for key, value in kwargs.items()})
                return wrapper
            return decorate
        @renaming("tokenizer", new_name="processor")
        def train(processor=None): pass
        class Base:
            limit = 1
            def __init__(self, depth=0): self.depth = depth
            def run(self, fast=False): pass
        class Child(Base):
            def __init__(self, width=0, **kwargs): super().__init__(**kwargs)
        @dataclasses.dataclass
        class Settings:
            rate: float = 0
        @dataclasses.dataclass
        class MoreSettings(Settings):
            steps: int = 0
    """,
    "lib/hooked.py": """
        _OLD = {"float": float}
        _OLD.update({name: int for name in ("int", "long")})
        _rows = ["bool"]
        _EXPIRED = {each: "was removed" for each in _rows}
        _rows = ["bool8"]
        _ALIASES = {each: 1 for each in _rows}
        _FILLED_ELSEWHERE = {}
        def __getattr__(name):
            if name in _ALIASES:
                return _ALIASES[name]
            if name in _FILLED_ELSEWHERE:
                return 0
            if name in _EXPIRED:
                raise AttributeError(_EXPIRED[name])
            try:
                return _OLD[name]
            except KeyError:
                pass
            if name == "testing":
                return 1
            raise AttributeError(name)
    """,
    "lib/_lazy.py": LAZY,
    "lib/tabled/__init__.py": """
        import sys
        from typing import TYPE_CHECKING
        from .._lazy import _LazyModule
        _import_structure = {"models": ["Model"]}
        _import_structure["models"].extend(["Config"])
        if TYPE_CHECKING:
            from .models import Config, Forgotten, Model
        else:
            sys.modules[__name__] = _LazyModule(__name__, globals()["__file__"], _import_structure)
    """,
    "lib/tabled/models.py": "class Model:\n    def __init__(self, size=1): pass\nclass Config: pass\nclass Forgotten: pass",
    "lib/gathered/__init__.py": """
        import sys
        from .._lazy import _LazyModule, define_import_structure
        _file = globals()["__file__"]
        sys.modules[__name__] = _LazyModule(__name__, _file, define_import_structure(_file))
    """,
    "lib/gathered/modeling.py": "class Llama:\n    heads = 1\nclass Inner: pass\n__all__ = ['Llama']",
}


def symbol(text):
    """`lib:Child().depth` is on an instance, and `lib:helper=b` is a keyword."""
    module, _, rest = text.partition(":")
    path, _, keyword = rest.partition("=")
    return Symbol(module, tuple(filter(None, path.replace("()", "").split("."))), keyword, "()" in path)


def written(folder, files, **options):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return Modules(Files(Folder(folder, list(files))), **options)


THERE = """
    lib lib.starred lib:starred lib:Renamed lib:helper lib:listed lib:added lib:public lib:Renamed.limit
    lib._impl:Child.run lib._impl:Child().depth lib._impl:Child=width lib._impl:Child=depth lib._impl:Child.run=fast
    lib:helper=b lib._impl:passes_on=b lib._impl:pops=size lib._impl:swallows=anything lib._impl:train=tokenizer
    lib._impl:MoreSettings=rate lib.hooked:float lib.hooked:long lib.hooked:testing lib.tabled:Model lib.tabled:Config
    lib.tabled:Model=size lib.gathered:Llama lib.gathered:Llama.heads
"""
MISSING = """
    lib.nowhere lib.gone lib:OnlyTyped lib:scratch lib:left_out lib:_private lib:Base lib._impl:Child.depth
    lib._impl:Child().height lib._impl:Child=height lib._impl:Child.run=slow lib:helper=c lib._impl:passes_on=c
    lib._impl:train=other lib._impl:Settings=steps lib.hooked:bool lib.tabled:Forgotten lib.tabled:sys
    lib.tabled:Model=depth lib.gathered:Inner lib.gathered:Llama.tails lib.nowhere:thing lib:Nothing.limit
"""


@pytest.mark.parametrize(
    ("text", "is_there"),
    [*((each, True) for each in THERE.split()), *((each, False) for each in MISSING.split())],
)
def test_the_source_says_what_an_import_finds(tmp_path, text, is_there):
    modules, asked = written(tmp_path, FILES), symbol(text)
    run = subprocess.run([sys.executable, "-SBc", asking_code(asked)], cwd=tmp_path, capture_output=True)
    assert (look_up(modules, asked).presence.answer, run.returncode == 0) == (is_there, is_there)


@pytest.mark.parametrize(
    ("code", "text", "presence"),
    [
        ("from ._speed import *", "lib:fast", Presence.UNKNOWN),
        ("for name in ('a', 'b'):\n    globals()[name] = 1", "lib:a", Presence.UNKNOWN),
        ("for name in ('a', 'b'):\n    globals()[name] = 1", "lib:c", Presence.UNSEEN),
        ("def __getattr__(name):\n    return load(name)", "lib:anything", Presence.UNSEEN),
        (
            "def __getattr__(name):\n    if name in REGISTRY:\n        return 1\n    raise AttributeError",
            "lib:a",
            Presence.UNSEEN,
        ),
        (
            "def __getattr__(name):\n    if name == 'b':\n        return 1\n    raise AttributeError",
            "lib:a",
            Presence.NO,
        ),
        ("import sys\nsys.modules['lib.old'] = object()", "lib.old", Presence.UNKNOWN),
        ("def broken(:\n    thing", "lib:thing", Presence.UNKNOWN),
        ("import other\nclass Net(other.Module): pass", "lib:Net().weight", Presence.UNSEEN),
        ("import other\ndef call(**kwargs): other.call(**kwargs)", "lib:call=size", Presence.UNKNOWN),
        ("from .again import loop", "lib:loop.limit", Presence.UNKNOWN),
    ],
)
def test_what_cannot_be_read_is_not_guessed(tmp_path, code, text, presence):
    files = {"lib/__init__.py": code, "lib/_speed.cpython-311.so": "", "lib/again.py": "from . import loop"}
    assert look_up(written(tmp_path, files), symbol(text)).presence is presence


def test_a_stub_speaks_for_compiled_code_and_a_foreign_base_is_named(tmp_path):
    files = {
        "lib/__init__.py": "from ._speed import *\nimport dataclasses, other\n@dataclasses.dataclass\nclass Config(other.Arguments): pass",
        "lib/_speed.abi3.so": "",
        "lib/_speed.pyi": "def fast() -> None: ...",
    }
    modules = written(tmp_path, files)
    assert look_up(modules, symbol("lib:fast")).presence is Presence.YES
    assert look_up(modules, symbol("lib:Config=rate")).elsewhere == (symbol("other:Arguments=rate"),)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("lib:Renmaed", "Renamed"),
        ("lib.gathered:LLaMA", "Llama"),
        ("lib._impl:Child=widht", None),
        ("lib.stared", "starred"),
    ],
)
def test_a_typo_is_matched_to_a_name_beside_it(tmp_path, text, meant):
    assert meant_by(written(tmp_path, FILES), symbol(text)) == meant


@pytest.mark.parametrize(
    ("old", "text", "now", "quoted"),
    [
        ("from .tools import moved", "lib:moved", "lib.tools.moved", None),
        ("from markup import escape", "lib:escape", "markup.escape", None),
        (
            "def old():\n    warn('old is deprecated. Use `fresh_one` instead.')",
            "lib:old",
            "fresh_one",
            "old is deprecated. Use `fresh_one` instead.",
        ),
        (
            "def run(size=None, other=None):\n    if other:\n        warn('other is deprecated, use size instead')",
            "lib:run=size",
            None,
            None,
        ),
        (
            "@deprecate_kwarg('size', new_name='length')\ndef run(length): pass",
            "lib:run=size",
            "length",
            None,
        ),
        ("def moved(): pass", "lib:moved", None, None),
    ],
)
def test_the_way_forward_is_where_it_went_or_what_it_warned(tmp_path, old, text, now, quoted):
    tools = {"lib/tools.py": "def moved(): pass"}
    having = written(tmp_path / "old", {"lib/__init__.py": old, **tools})
    lacking = written(tmp_path / "new", {"lib/__init__.py": "def run(): pass", **tools})
    assert way_forward(having, lacking, symbol(text)) == (now, quoted)


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("cannot import name 'a' from 'lib.b' (/x/site-packages/lib/b.py)", "lib.b:a"),
        ("cannot import name 'a' from 'lib' (/home/me/lib.py)", None),
        ("cannot import name 'a' from partially initialized module 'lib'", None),
        ("partially initialized module 'lib' has no attribute 'a'", None),
        ("No module named 'lib.b'", "lib.b"),
        ("No module named 'lib.b'; 'lib' is not a package", None),
        ("No module named 'lib.b.c'; 'lib.b' is not a package", "lib.b.c"),
        ("module lib has no attribute a", "lib:a"),
        ("type object 'Thing' has no attribute 'a'", ":Thing.a"),
        ("'Thing' object has no attribute 'a'", ":Thing().a"),
        ("'NoneType' object has no attribute 'a'", None),
        ("'list' object has no attribute 'a'", None),
        ("Thing.__init__() got an unexpected keyword argument 'a'", ":Thing=a"),
        ("__init__() got an unexpected keyword argument 'a'", ":Thing=a"),
    ],
)
def test_an_errors_words_name_the_symbol(message, meant):
    found = missing_in(Raised("Error", message, frames=(Frame("./a.py", 1, "", "x = lib.Thing(a=1)"),)))
    assert (found and found.symbols) == (meant and (symbol(meant),))


@pytest.mark.parametrize(
    ("code", "is_used"),
    [
        ("from lib import old", True),
        ("import lib as l\ndef f():\n    return l.old()", True),
        ("try:\n    from lib import old\nexcept ImportError:\n    raise SystemExit", True),
        ("try:\n    from lib import old\nexcept ImportError:\n    old = None", False),
        ("try:\n    from lib import new\nexcept ImportError:\n    from lib import old", False),
        ("import lib\nif hasattr(lib, 'old'):\n    lib.old()", False),
        ("import lib\nif Version(lib.__version__) < Version('2'):\n    lib.old()", False),
        ("if TYPE_CHECKING:\n    from lib import old", False),
        ("from __future__ import annotations\nimport lib\ndef f(x: lib.old): pass", False),
        ("import lib\ndef f(lib):\n    return lib.old", False),
        ("import lib\nlib.old = 1", False),
    ],
)
def test_a_guarded_use_is_no_use(code, is_used):
    assert any(str(each.symbol) == "lib.old" and not each.is_guarded for each in uses_in(code)) is is_used


def test_instances_and_subclasses_are_traced_to_their_class():
    code = "from lib import A\na = A(x=1)\na.run(y=2)\nclass B(A):\n    def __init__(self):\n        super().__init__(z=self.w)"
    assert {"lib.A.x", "lib.A.run.y", "lib.A.z", "lib.A.w"} <= {str(each.symbol) for each in uses_in(code)}


@pytest.mark.parametrize("kind", ["list", "NoneType", "memoryview", "ZeroDivisionError"])
def test_a_built_in_class_is_no_packages(kind):
    assert missing_in(Raised("AttributeError", f"'{kind}' object has no attribute 'size'")) is None
