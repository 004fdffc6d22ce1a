# /// script
# requires-python = "==3.9.*"
# dependencies = ["starlette==0.20.4"]
#
# [tool.uv]
# exclude-newer = "2022-07-01"
#
# [tool.triage]
# title = "StaticFiles answers 404 for a symbolic link to a file elsewhere"
# issues = ["https://github.com/Kludex/starlette/issues/1083"]
# axes = { starlette = ">=0.14,<0.28" }
# ///
import asyncio
import pathlib
import tempfile

from starlette.applications import Starlette
from starlette.staticfiles import StaticFiles

root = pathlib.Path(tempfile.mkdtemp()).resolve()
(root / "static").mkdir()
(root / "bundle.js").write_text("built")
(root / "static" / "plain.js").write_text("plain")
(root / "static" / "linked.js").symlink_to(root / "bundle.js")
app = Starlette()
app.mount("/static", StaticFiles(directory=str(root / "static")))


async def status(path):
    messages = []

    async def send(message):
        messages.append(message)

    scope = {"type": "http", "method": "GET", "path": path, "root_path": "", "headers": []}
    await app(scope, asyncio.Event().wait, send)
    return messages[0]["status"]


assert asyncio.run(status("/static/plain.js")) == 200
assert asyncio.run(status("/static/linked.js")) == 200, "the linked file is not served"
