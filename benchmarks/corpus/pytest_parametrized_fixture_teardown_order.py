# /// script
# requires-python = "==3.8.*"
# dependencies = ["pytest==5.3.2"]
#
# [tool.uv]
# exclude-newer = "2020-01-10"
#
# [tool.triage]
# title = "A fixture outlives the parametrized fixture that was set up before it"
# issues = ["https://github.com/pytest-dev/pytest/issues/6436"]
# axes = { pytest = ">=5.2,<6.3" }
# ///
import pathlib
import subprocess
import sys
import tempfile

TEST = """
import pytest

@pytest.fixture(scope="module", params=["red", "blue"], autouse=True)
def server(request):
    print("<server up>")
    yield
    print("<server down>")

@pytest.fixture(scope="class")
def client():
    print("<client up>")
    yield
    print("<client down>")

class TestCalls:
    def test_call(self, client):
        pass
"""

folder = tempfile.mkdtemp()
pathlib.Path(folder, "test_order.py").write_text(TEST)
command = [sys.executable, "-m", "pytest", "-s"]
output = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
assert "2 passed" in output, output
assert output.index("<client down>") < output.index("<server down>"), "the server went before its client"
