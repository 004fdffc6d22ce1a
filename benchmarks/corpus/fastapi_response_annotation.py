# /// script
# requires-python = "==3.10.*"
# dependencies = ["fastapi==0.89.0"]
#
# [tool.uv]
# exclude-newer = "2023-01-09"
#
# [tool.triage]
# title = "FastAPI refuses a route that is annotated as returning a Response"
# issues = ["https://github.com/fastapi/fastapi/issues/5861"]
# axes = { fastapi = ">=0.80,<0.104" }
# ///
from fastapi import FastAPI
from starlette.responses import PlainTextResponse

app = FastAPI()


@app.get("/health")
def health() -> PlainTextResponse:
    return PlainTextResponse("up")


assert "/health" in app.openapi()["paths"]
