# /// script
# requires-python = "==3.10.*"
# dependencies = ["setuptools==69.0.0"]
#
# [tool.uv]
# exclude-newer = "2023-11-21"
#
# [tool.triage]
# title = "A build script cannot import newer_group from setuptools.dep_util"
# issues = ["https://github.com/pypa/setuptools/issues/4126"]
# symptom = { message = "setuptools.dep_util" }
# axes = { setuptools = ">=65" }
# ///
import pathlib

from setuptools.dep_util import newer_group

pathlib.Path("source.c").write_text("")
assert newer_group(["source.c"], "never_built.o")
