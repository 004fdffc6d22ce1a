# /// script
# requires-python = "==3.11.*"
# dependencies = ["starlette==0.32.0", "httpx==0.28.0"]
# ///
from starlette.applications import Starlette
from starlette.testclient import TestClient

print(TestClient(Starlette()).get("/").status_code)
