# /// script
# requires-python = "==3.9.*"
# dependencies = ["pytest==7.2.1"]
#
# [tool.uv]
# exclude-newer = "2023-02-28"
#
# [tool.triage]
# title = "A helper with __tracebackhide__ is shown when its exception is chained"
# issues = ["https://github.com/pytest-dev/pytest/issues/1904"]
# axes = { pytest = ">=6.2,<8.4" }
# ///
import pathlib
import subprocess
import sys
import tempfile

TEST = """
def hidden_helper():
    __tracebackhide__ = True
    try:
        {}["absent"]
    except KeyError as error:
        raise RuntimeError("lookup failed") from error

def test_lookup():
    hidden_helper()
"""

folder = tempfile.mkdtemp()
pathlib.Path(folder, "test_lookup.py").write_text(TEST)
output = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True, text=True).stdout
assert "1 failed" in output, output
assert "def hidden_helper" not in output, "the hidden helper's source is in the report"
