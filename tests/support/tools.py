"""What `.ci/tools` installs."""

import shutil
from pathlib import Path

from tests.support.project import need

CHECKOUT = Path(__file__).resolve().parents[2]
_TOOLS = CHECKOUT / ".tools"


def program(name):
    return need(shutil.which(name) or shutil.which(name, path=_TOOLS / "conda/bin"), name)


def from_npm(path):
    need((_TOOLS / "node_modules" / path).exists(), path)
    return _TOOLS / "node_modules" / path
