"""A package's git history, in a bare clone of our own. The user's working tree is only ever read."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache as cache_results
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from triage.model.environment import as_version
from triage.model.errors import without_credentials
from triage.model.files import digest
from triage.process.supervisor import Supervisor, scratch_folder

_TAG = re.compile(r"(?P<prefix>.*?)(?<![\d.])(?P<version>\d+(?:[._-]\d+)*(?:[._-]?(?:a|b|rc|post|dev)\d*)*)")
_PLAIN_PREFIXES = ("", "rel", "release", "releases", "version", "ver", "r")
_FORGE = re.compile(
    r"https?://(?:www\.)?((?:github\.com|codeberg\.org|"
    r"bitbucket\.org)/[\w.-]+/[\w.-]+|gitlab\.com/[\w./-]+?(?=/-/|/?$))"
)
_SOURCE_LABELS = ("source", "sourcecode", "repository", "code", "github", "gitlab")


class NoHistory(Exception):
    """The commits cannot be examined. The message says why, and the answer about releases stands."""


def repository_in(metadata: str) -> str | None:
    """The address in a release's core metadata."""
    labelled = re.findall(r"^Project-URL: *([^,\n]*), *(\S+)", metadata, re.MULTILINE)
    labelled += re.findall(r"^(Home-page|Download-URL): *(\S+)", metadata, re.MULTILINE | re.IGNORECASE)
    named = [url for label, url in labelled if re.sub(r"\W", "", label.lower()) in _SOURCE_LABELS]
    for url in (*named, *(url for _, url in labelled)):
        url = url.removeprefix("git+")
        if (forge := _FORGE.match(url)) and "/sponsors/" not in url:
            inside = re.search(r"/tree/[^/]+/(.+)", url)
            return f"https://{forge[1]}" + (f"#subdirectory={inside[1]}" if inside else "")
        if url.startswith(("https://", "http://", "file://")) and (
            url in named or url.endswith(".git") or url[0] == "f"
        ):
            return str(url)
    return None


def split_reference(url: str) -> tuple[str, str]:
    """`git+URL@REF#subdirectory=DIR` as an address and a reference. Raises ValueError."""
    location, hash_sign, fragment = url.partition("#")
    if not (parts := re.fullmatch(r"(git\+[a-z]+://[^/]*/[^@]*)(?:@(.+))?", location)):
        raise ValueError(url)
    return parts[1] + hash_sign + fragment, parts[2] or "HEAD"


class Repository:
    def __init__(self, address: str, cache: Path, supervisor: Supervisor) -> None:
        location, _, fragment = address.removeprefix("git+").partition("#")
        self.url = (
            location if re.match(r"[\w+]+://|[\w.-]+@", location) else Path(location).absolute().as_uri()
        )
        self.subdirectory = fragment.removeprefix("subdirectory=").strip("/")
        self._clone = cache / "repositories" / digest(self.url)
        self._supervisor = supervisor
        self._is_fresh = False
        # A strategy is asked again after each probe, and commits never change.
        for name in ("fork", "path", "parents", "twin"):
            setattr(self, name, cache_results(getattr(self, name)))
        if not shutil.which("git"):
            raise NoHistory("git is not installed")
        if ".." in self.subdirectory.split("/"):
            raise NoHistory(f"the subdirectory {self.subdirectory} lies outside the repository")
        if not self._clone.exists():
            self.update()

    def update(self) -> None:
        """Asks the origin, at most once."""
        with self._supervisor.holding(self._clone.with_suffix(".lock")), scratch_folder() as scratch:
            if self._is_fresh:
                return
            draft = self._clone.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            branches = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            fetch = ["-C", str(self._clone), "fetch", "--quiet", "--prune", "origin", *branches]
            clone = ["clone", "--quiet", "--bare", "--", self.url, str(draft)]
            command = [str(shutil.which("git")), *(fetch if self._clone.exists() else clone)]
            finished = self._supervisor.run(command, scratch=scratch, env=git_variables(), seconds=3600)
            if finished.exit_status != 0:
                reason = next(iter(finished.output.strip().splitlines()), "timed out").removeprefix("fatal: ")
                raise NoHistory(without_credentials(f"{self.url} cannot be reached ({reason})"))
            if draft.exists():
                draft.rename(self._clone)
            self._is_fresh = True

    def _git(self, *arguments: str, given: str = "", folder: Path | None = None) -> bytes:
        self._supervisor.pause()
        command = ["git", "-C", str(folder or self._clone), "-c", f"core.hooksPath={os.devnull}", *arguments]
        done = subprocess.run(command, input=given.encode(), capture_output=True, env=git_variables())
        # Status 1 is git's "none found".
        if done.returncode not in (0, 1):
            raise NoHistory(
                f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()[:200]}"
            )
        return done.stdout

    def _lines(self, *arguments: str, given: str = "") -> list[str]:
        return self._git(*arguments, given=given).decode(errors="replace").splitlines()

    def commit_of(self, reference: str) -> str | None:
        return next(
            iter(
                self._lines("rev-parse", "--quiet", "--verify", "--end-of-options", f"{reference}^{{commit}}")
            ),
            None,
        )

    def tag_of(self, package: str, version: str) -> str:
        if not self._tags(package, version):
            self.update()
        if not (tags := self._tags(package, version)):
            raise NoHistory(f"the repository has no tag for {version}")
        return min(tags)[-1]

    def _tags(self, package: str, version: str) -> list[tuple[bool, bool, str]]:
        """The best spelling sorts first. Another package's tags, in a shared repository, are left out."""
        names = (
            package,
            canonicalize_name(self.subdirectory.rpartition("/")[2] or package),
            package.rpartition("-")[2],
        )
        found = []
        for tag in self._lines("tag", "--list"):
            if (parts := _TAG.fullmatch(tag)) and as_version(
                re.sub("[_-]", ".", parts["version"])
            ) == Version(version):
                prefix = re.sub(
                    r"[\W_]+", "-", re.sub(r"(?<![a-z])v\.?$", "", parts["prefix"].lower())
                ).strip("-")
                if prefix in (*names, *_PLAIN_PREFIXES):
                    found.append((prefix not in names, parts["version"] != version, tag))
        return found

    def subject(self, commit: str) -> str:
        return "".join(self._lines("log", "-1", "--format=%s", commit))

    def parents(self, commit: str) -> list[str]:
        return self._lines("rev-parse", f"{commit}^@")

    def fork(self, one: str, other: str) -> str | None:
        return next(iter(self._lines("merge-base", one, other)), None)

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.fork(commit, of) == commit

    def is_older(self, one: str, other: str) -> bool:
        """By descent, or else by date."""
        if self.fork(one, other) in (one, other):
            return self.is_ancestor(one, other)
        first, second = (int(self._lines("log", "-1", "--format=%ct", each)[0]) for each in (one, other))
        return first < second

    def path(self, ancestor: str, descendant: str) -> list[str]:
        """Both, and a chain of commits between them that keeps to first parents where it can."""
        rows = [
            line.split()
            for line in self._lines("rev-list", "--parents", "--ancestry-path", f"{ancestor}..{descendant}")
        ]
        parents = {row[0]: row[1:] for row in rows}
        chain = [descendant]
        while chain[-1] != ancestor:
            chain.append(next(each for each in parents[chain[-1]] if each in parents or each == ancestor))
        return chain[::-1]

    def twin(self, commit: str, fork: str, tip: str) -> str | None:
        """The commit after `fork`, on the way to `tip`, that this one was picked from or to."""
        rows = [
            line.partition(" ")
            for line in self._lines("log", "--no-merges", "--format=%H %s", f"{fork}..{tip}")
        ]
        marked = self._lines(
            "rev-list", "--cherry-mark", "--right-only", f"{commit}...{tip}", "--not", f"{commit}^"
        )
        message, subject = "\n".join(self._lines("log", "-1", "--format=%B", commit)), self.subject(commit)
        return next(
            (sha for sha, _, text in rows if f"={sha}" in marked or sha in message or text == subject), None
        )

    def files(self, commit: str) -> list[str]:
        return self._git("ls-tree", "-r", "-z", "--name-only", commit).decode(errors="replace").split("\0")

    def objects(self, commits: Sequence[str], path: str) -> list[str | None]:
        """What the file or folder is in each commit, or None."""
        answers = self._lines(
            "cat-file", "--batch-check=%(objectname)", given="".join(f"{c}:{path}\n" for c in commits)
        )
        return [None if answer.endswith(" missing") else answer for answer in answers]

    def text(self, blob: str) -> str:
        return self._git("cat-file", "blob", blob).decode(errors="replace")

    def check_out(self, commit: str, folder: Path) -> Path:
        """With the history beside it, since many builds take their version from the tags."""
        self._git("clone", "--quiet", "--shared", "--no-checkout", str(self._clone), str(folder))
        self._git("checkout", "--quiet", "--detach", commit, folder=folder)
        return folder / self.subdirectory


def git_variables() -> dict[str, str]:
    # Inside a git hook, these would point every command at the user's own repository.
    local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
    inherited = {name: value for name, value in os.environ.items() if name not in local}
    return inherited | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
        "LC_ALL": "C",
    }
