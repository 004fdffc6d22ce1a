# /// script
# requires-python = "==3.11.*"
# dependencies = ["requests==2.31.0"]
#
# [tool.uv]
# exclude-newer = "2024-01-31"
#
# [tool.triage]
# title = "The error from Response.json() cannot cross to another process"
# issues = ["https://github.com/psf/requests/issues/6628"]
# axes = { requests = ">=2.16" }
# ///
import io
import pickle

import requests

response = requests.Response()
response.status_code = 200
response.encoding = "utf-8"
response.raw = io.BytesIO(b"<html>busy</html>")
try:
    response.json()
except ValueError as error:
    frozen = pickle.dumps(error)
assert isinstance(pickle.loads(frozen), ValueError)
