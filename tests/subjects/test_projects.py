"""The user's own project, built by the real setuptools and locked by the real uv."""

import shutil

import pytest

from tests.support.project import need, ranges

BUILT = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
USES_LIB = "import lib\ndef run():\n    return lib.work()\n"
BROKE = [("1.1", "1.2", "1.3", None)]


@pytest.fixture(autouse=True)
def published(index):
    index.mirror("setuptools")
    index.history("lib", "ooxx")


def package(triage, name, needs, *, folder=".", code=USES_LIB, layout="src", more=""):
    table = f'[project]\nname = "{name}"\nversion = "1"\ndependencies = {needs}\n'
    found = f'[tool.setuptools]\npackages = ["{name}"]\npackage-dir = {{ "" = "{layout}" }}\n'
    triage.write(f"{folder}/pyproject.toml", f"{table}{BUILT}{found}{more}")
    triage.write(f"{folder}/{layout}/{name}/__init__.py", code)


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "editable"), [("src", ["-e"]), (".", ["-e"]), ("src", [])])
def test_an_installed_project_is_left_alone_and_passes_once_mended(triage, index, layout, editable):
    index.mirror("pytest")
    package(triage, "mine", ["lib>=1.3"], layout=layout)
    triage.write("tests/test_mine.py", "import mine\ndef test_run():\n    assert mine.run() == 1")
    triage.virtualenv(*editable, ".", "pytest")
    before = triage.files()
    finding = triage.json("bisect", "--", "pytest")
    assert ranges(finding) == BROKE
    assert "pyproject.toml requires lib>=1.3, which must change too" in finding["options"][0]["description"]
    assert triage.files() == before
    triage.write(f"{layout}/mine/__init__.py", "def run():\n    return 1\n")
    assert triage.json("bisect", "--", "pytest")["verdict"] == "not-reproduced"


@pytest.mark.slow
def test_a_workspace_with_only_a_lock_file(triage):
    more = """\
[tool.uv.workspace]
members = ["parts/*"]
[tool.uv.sources]
core = { workspace = true }
"""
    package(triage, "mine", ["core"], code="from core import run", more=more)
    package(triage, "core", ["lib"], folder="parts/core")
    triage.uv("lock")
    done = triage.run("bisect", "--", "python", "-c", "import mine; mine.run()")
    assert "Taking the packages from uv.lock" in done.stderr
    assert "broke in lib 1.2" in done.stdout
    assert not (triage.folder / ".venv").exists()


@pytest.mark.slow
def test_a_path_source_is_not_replaced_by_the_public_package(triage, index):
    index.publish("core", "9", "def run():\n    return 1")
    sources = '[tool.uv.sources]\ncore = { path = "../beside" }\n'
    package(triage, "mine", ["core"], code="from core import run", more=sources)
    package(triage, "core", ["lib"], folder="../beside")
    assert ranges(triage.json("bisect", "--", "python", "-c", "import mine; mine.run()")) == BROKE
    assert not any("core" in path for path in index.requests)


@pytest.mark.slow
def test_compiled_parts_are_built_once(triage, tmp_path):
    need(shutil.which("cc"), "a C compiler")
    builds = tmp_path / "builds"
    package(triage, "mine", ["lib"], code=f"from . import fast\n{USES_LIB}")
    source = """\
        #include <Python.h>
        static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
        PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
        """
    triage.write("fast.c", source)
    setup = f"""\
        from setuptools import Extension, setup
        from setuptools.command.build_ext import build_ext
        class Counted(build_ext):
            def build_extensions(self):
                open({str(builds)!r}, "a").write("x")
                super().build_extensions()
        setup(ext_modules=[Extension("mine.fast", ["fast.c"])], cmdclass={{"build_ext": Counted}})
        """
    triage.write("setup.py", setup)
    assert ranges(triage.json("bisect", "--", "python", "-c", "import mine; mine.run()")) == BROKE
    assert builds.read_text() == "x"
    assert not list(triage.folder.glob("src/mine/*.so"))


@pytest.mark.slow
def test_a_project_with_only_setup_py_and_a_console_script(triage):
    setup = """\
        from setuptools import setup
        setup(name="mine", py_modules=["mine"], install_requires=["lib"],
              entry_points={"console_scripts": ["mine-tool = mine:main"]})
        """
    triage.write("setup.py", setup)
    triage.write("mine.py", "import lib\ndef main():\n    lib.work()")
    assert ranges(triage.json("bisect", "--", "mine-tool")) == BROKE


@pytest.mark.slow
def test_blame_between_two_revisions_of_the_lock_file(triage, index):
    index.history("other", "oo")
    package(triage, "mine", ["lib", "other"], code=f"import other\n{USES_LIB}")
    triage.uv("lock", "-P", "lib==1.0", "-P", "other==1.0")
    triage.commit()
    triage.uv("lock", "--upgrade")
    triage.commit()
    command = ("--good", "HEAD~1:uv.lock", "--", "python", "-c", "import mine; mine.run()")
    (culprit,) = triage.json("blame", *command)["culprits"]
    assert (culprit["package"], culprit["last_good"], culprit["first_bad"]) == ("lib", "1.1", "1.2")
    assert ranges(triage.json("bisect", *command)) == BROKE


def test_a_project_that_does_not_build_shows_why(triage):
    triage.write("setup.py", "raise SystemExit('libfoo is missing')")
    assert "libfoo is missing" in triage.run("bisect", "--", "python", "-c", "pass", status=2).stderr
