"""Calls uv, and tells a release's failure from the machine's."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import filterfalse
from pathlib import Path

from packaging.utils import canonicalize_name
from uv import find_uv_bin

from triage.envs.downloads import Downloads
from triage.model.cause import Unavailable
from triage.model.errors import MachineFault, without_credentials
from triage.model.secrets import is_secret_name
from triage.model.sources import Sources
from triage.model.uv_output import UvOutput
from triage.process.supervisor import Supervisor, scratch_folder
from triage.releases.index import is_on_this_machine

# How to reach an index. uv's other variables can change a resolution, so they are withheld.
_CONNECTION = re.compile(
    r"UV_(HTTP_\w+|CONCURRENT_\w+|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|KEYRING_PROVIDER|CREDENTIALS_DIR|OFFLINE"
    r"|PYTHON_(DOWNLOADS\w*|INSTALL_MIRROR|INSTALL_DIR))"
)
_WITHHELD = ("UV_", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX", "RUST_LOG", "TRIAGE_")
# Many mirrors do not say that their files never change. uv then fetches each again, and builds each
# sdist again, in every command. Only a settings file can tell it otherwise.
_FILES_NEVER_CHANGE = 'cache-control.files = "max-age=365000000, immutable"\n'
_INDEX = "[[index]]\nurl = {}\ndefault = {}\n" + _FILES_NEVER_CHANGE
# They also give their pages no lifetime. A grid resolves thousands of times, and each would ask for them all again.
_BRIEFLY_FRESH = 'cache-control.api = "max-age=30"\n'
_TIME_LIMIT = 3600
_PAUSES = (1.0, 4.0)


class DiskFull(MachineFault):
    pass


class Uv:
    def __init__(self, sources: Sources, downloads: Downloads, supervisor: Supervisor) -> None:
        self.sources = sources
        self._downloads = downloads
        self._supervisor = supervisor

    def run(
        self,
        arguments: Sequence[str | Path],
        *,
        cwd: Path | None = None,
        retry: bool = True,
        variables: Mapping[str, str] = {},
    ) -> str:
        """uv's output. Raises Unavailable for a fact about the packages, else MachineFault."""
        uv = [find_uv_bin(), "--no-config", "--color=never", "--no-progress"]
        pauses = list(_PAUSES if retry else ())
        while True:
            with scratch_folder() as scratch, self._downloads.in_use():
                (settings := scratch / "indexes.toml").write_text(self._indexes(), encoding="utf-8")
                command = [*uv, f"--config-file={settings}", *arguments]
                finished = self._supervisor.run(
                    command,
                    scratch=scratch,
                    cwd=cwd,
                    env={**self._environment(), **variables},
                    seconds=_TIME_LIMIT,
                )
            output = without_credentials(finished.output)
            if finished.exit_status == 0:
                return output
            said = UvOutput(output)
            if finished.exit_status is None:
                raise MachineFault(f"uv did not finish in {_TIME_LIMIT} s:\n{said.gist}")
            if not (pauses and said.is_worth_another_try):
                raise self._failure(said)
            self._supervisor.pause(pauses.pop(0))

    def run_dated(
        self,
        arguments: Sequence[str],
        as_of: datetime | None,
        exempt: Iterable[str],
        undated: set[str],
        cwd: Path,
        prepare: Callable[[], object] = lambda: None,
        variables: Mapping[str, str] = {},
    ) -> str:
        """Run as of a date. uv drops files that have no upload time, so their packages are added to
        `undated`, freed from the date, and the command is run again."""
        while True:
            prepare()
            failure = None
            try:
                output = self.run(
                    [*arguments, *self.index_options(as_of, {*exempt, *undated})],
                    cwd=cwd,
                    variables=variables,
                )
            except Unavailable as error:
                failure, output = error, error.detail
            if dropped := UvOutput(output).undated - undated:
                undated |= dropped
            elif failure:
                raise failure
            else:
                return output

    def requirements_file(self, folder: Path, requirements: Sequence[str]) -> str:
        """Writes them, and returns the file's name. Only a pyproject.toml can tie a package to one index."""
        names = {
            canonicalize_name(re.split(r"[^\w.-]", line)[0]) for line in requirements if "://" not in line
        }
        tied = [(name, url) for name, url in self.sources.package_indexes if name in names]
        if not tied:
            (folder / "requirements.in").write_text("\n".join(requirements))
            return "requirements.in"
        text = f"[project]\nname = 'triage-cell'\nversion = '0'\ndependencies = {json.dumps(requirements)}\n"
        indexes = {url: f"tied-{n}" for n, url in enumerate(dict.fromkeys(url for _, url in tied))}
        text += "[tool.uv.sources]\n" + "".join(f"'{name}'.index = '{indexes[url]}'\n" for name, url in tied)
        for url, name in indexes.items():
            text += f"[[tool.uv.index]]\nname = '{name}'\nurl = {json.dumps(url)}\nexplicit = true\n"
            text += "format = 'flat'\n" if self.sources.is_flat(url) else _FILES_NEVER_CHANGE
        (folder / "pyproject.toml").write_text(text)
        return "pyproject.toml"

    def variables_to_export(self) -> dict[str, str]:
        """For someone else's uv. Addresses can hold passwords, which `ps` would show in its options."""
        sources = self.sources
        # A list of requirements cannot tie a package to its index, so those indexes are asked first.
        tied = [url for url in dict(sources.package_indexes).values() if url != sources.index_url]
        indexes = {
            "UV_DEFAULT_INDEX": sources.index_url,
            "UV_INDEX": " ".join(
                dict.fromkeys([*filterfalse(sources.is_flat, tied), *sources.extra_index_urls])
            ),
            "UV_FIND_LINKS": ",".join(dict.fromkeys([*filter(sources.is_flat, tied), *sources.find_links])),
        }
        return self._common_variables() | {name: value for name, value in indexes.items() if value}

    def _environment(self) -> dict[str, str]:
        variables = {
            name: value
            for name, value in os.environ.items()
            if not (name.startswith(_WITHHELD) or _is_secret(name, value)) or _CONNECTION.fullmatch(name)
        }
        return variables | self._common_variables()

    def _common_variables(self) -> dict[str, str]:
        ours = {
            "UV_CACHE_DIR": str(self._downloads.folder),
            "UV_FIND_LINKS": ",".join(self.sources.find_links),
            "UV_INDEX_STRATEGY": self.sources.index_strategy,
            # The user's own cache shares its files with their virtualenvs, which a probe's edit must not reach.
            "UV_LINK_MODE": "" if self._downloads.is_ours else "copy",
            "UV_NO_WRAP": "1",
        }
        return {name: value for name, value in ours.items() if value}

    def _indexes(self) -> str:
        indexes = [(url, "false") for url in self.sources.extra_index_urls]
        indexes += [(self.sources.index_url, "true")] if self.sources.index_url else []
        return "".join(
            _INDEX.format(json.dumps(url, ensure_ascii=False), default)
            + _BRIEFLY_FRESH * (url.startswith("http") and not is_on_this_machine(url))
            + "ignore-error-codes = [401, 403]\n" * (url in self.sources.refusing)
            for url, default in indexes
        )

    def index_options(self, as_of: datetime | None, exempt: Iterable[str]) -> list[str]:
        options = ["--no-index"] if self.sources.no_index else []
        if self.sources.torch_backend:
            options.append(f"--torch-backend={self.sources.torch_backend}")
        if self.sources.buildable is not None:
            options += ["--only-binary=:all:", *(f"--no-binary={name}" for name in self.sources.buildable)]
        if as_of:
            options.append(f"--exclude-newer={as_of:%Y-%m-%dT%H:%M:%SZ}")
            options += [f"--exclude-newer-package={name}=false" for name in sorted(exempt)]
        return options

    def _failure(self, said: UvOutput) -> Exception:
        if said.is_disk_full or (
            said.failed_build and shutil.disk_usage(self._downloads.folder).free < 10**7
        ):
            return DiskFull(f"The disk is full. Free some space, or run `triage gc --all`.\n{said.gist}")
        if fault := said.fault_of_the_index:
            return MachineFault(fault)
        return said.refusal or MachineFault(f"uv failed:\n{said.gist}")


def _is_secret(name: str, value: str) -> bool:
    """uv hands its variables on to each build, which runs a package's code. It needs those of proxies and git."""
    if name.lower().endswith("_proxy") or name.startswith("GIT_CONFIG_"):
        return False
    return is_secret_name(name) or "TOKEN" in name or "SECRET" in name or without_credentials(value) != value
