"""The noxfile that the speed benchmark races against: one session for each release."""

import json
import os

import nox

CELLS = json.loads(os.environ["CELLS"])


@nox.session(venv_backend="uv", python=next(iter(CELLS.values()))["python"])
@nox.parametrize("version", list(CELLS))
def matrix(session: nox.Session, version: str) -> None:
    session.install(*CELLS[version]["install"], env=CELLS[version]["env"])
    session.run("python", os.environ["SCRIPT"])
