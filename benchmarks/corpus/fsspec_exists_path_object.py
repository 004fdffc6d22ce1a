# /// script
# requires-python = "==3.9.*"
# dependencies = ["fsspec==2021.6.0"]
#
# [tool.uv]
# exclude-newer = "2021-06-10"
#
# [tool.triage]
# title = "fsspec says that a file is missing when it is given as a Path"
# issues = ["https://github.com/fsspec/filesystem_spec/issues/666"]
# axes = { fsspec = "" }
# ///
from pathlib import Path

import fsspec

present = Path("present.txt").absolute()
present.write_text("here")
local = fsspec.filesystem("file")
answers = [local.exists(str(present)), local.exists(present), local.exists(present.with_name("absent.txt"))]
assert answers == [True, True, False], f"exists() gives {answers}"
