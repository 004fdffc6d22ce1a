# /// script
# requires-python = "==3.9.*"
# dependencies = ["flask==2.0.0"]
#
# [tool.uv]
# exclude-newer = "2021-05-20"
#
# [tool.triage]
# title = "Flask's Config has no attribute 'from_json'"
# issues = ["https://github.com/pallets/flask/issues/4078"]
# axes = { flask = ">=0.11" }
# ///
import pathlib
import tempfile

import flask

folder = tempfile.mkdtemp()
pathlib.Path(folder, "settings.json").write_text('{"COLOUR": "green"}')
config = flask.Config(folder)
config.from_json("settings.json")
assert config["COLOUR"] == "green"
