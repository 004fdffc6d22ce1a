# /// script
# requires-python = "==3.9.*"
# dependencies = ["flask==3.1.0"]
#
# [tool.uv]
# exclude-newer = "2025-02-12"
#
# [tool.triage]
# title = "send_from_directory(filename=...) fails for a missing 'path'"
# issues = ["https://github.com/camelot-dev/excalibur/issues/198"]
# axes = { flask = ">=0.10" }
# ///
import pathlib
import tempfile

import flask

folder = tempfile.mkdtemp()
pathlib.Path(folder, "table.csv").write_text("a,b")
with flask.Flask("downloads").test_request_context("/"):
    response = flask.send_from_directory(directory=folder, filename="table.csv")
    assert response.status_code == 200
