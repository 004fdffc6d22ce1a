"""A wheel, a folder or a commit that is not released yet, as a wheel."""

import shutil
import zipfile
from pathlib import Path

from packaging.utils import InvalidWheelFilename

from triage.envs.builder import Build, Builder, build_of
from triage.envs.upstream import Upstreams
from triage.model.cause import Unavailable
from triage.model.errors import BadInput, without_credentials
from triage.model.lock import Interpreter

_NOT_SOURCE = shutil.ignore_patterns(".venv*", ".nox", ".tox", "node_modules", "__pycache__")


def wheel_of(what: str, python: Interpreter, builder: Builder, upstreams: Upstreams, scratch: Path) -> Build:
    where, path = f"--candidate {without_credentials(what)}", Path(what).expanduser().absolute()
    try:
        if "git+" in what:
            return upstreams.built(what, python, "--candidate")[0]
        if path.is_dir():
            # Building writes into the folder, so a copy is built.
            return build_of(
                builder.run_backend(
                    scratch, python, None, lambda to: shutil.copytree(path, to, True, _NOT_SOURCE)
                )
            )
        if path.is_file():
            return build_of(path)
    except Unavailable as failure:
        raise BadInput(f"{where}: {failure}.") from failure
    except (InvalidWheelFilename, zipfile.BadZipFile) as error:
        raise BadInput(f"{where}: that is no wheel ({error}).") from error
    raise BadInput(f"{where}: expected a wheel, a project's folder, or 'PACKAGE @ git+URL@REF'.")
