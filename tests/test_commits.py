"""From releases to commits, in real git repositories, with wheels in a folder that gives no dates."""

import os
import subprocess
from types import SimpleNamespace

import pytest

from tests.support.packages import CODE, project, wheel
from triage.envs.upstream import Upstream

WHO = {f"GIT_{role}_{part}": "tests" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Repository:
    def __init__(self, triage, inside=""):
        self.folder, self.wheels = triage.folder / "repository", triage.folder / "wheels"
        self._triage, self._inside, self._commits = triage, inside, 0
        self._project = self.folder / inside
        (self._project / "lib").mkdir(parents=True)
        self.wheels.mkdir()
        self.git("init", "--initial-branch=main")
        self.commit("Begin", project("lib", "0.1", CODE["o"]))

    def git(self, *arguments):
        variables = {"PATH": os.environ["PATH"], **WHO}
        return subprocess.check_output(["git", *arguments], cwd=self.folder, env=variables, text=True).strip()

    def commit(self, subject, files):
        for name, text in files.items():
            (self._project / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def become(self, state, subject=None):
        return self.commit(subject or f"Become {state}", {"lib/__init__.py": CODE[state]})

    def idle(self, count):
        for _ in range(count):
            self._commits += 1
            self.commit("Something else", {f"lib/part{self._commits}.py": ""})

    def release(self, version, tag="v{}", code=None):
        self.commit(f"Release {version}", {"identity.txt": f"lib {version}"})
        if tag:
            self.git("tag", tag.format(version))
        files = {f"lib/{path.name}": path.read_text() for path in (self._project / "lib").iterdir()}
        files |= {"lib/__init__.py": code} if code else {}
        name, data = wheel("lib", version, files, ["Project-URL: Source, https://forge.example/team/lib"])
        (self.wheels / name).write_bytes(data)

    def ask(self, *arguments, address=None):
        address = address or f"{self.folder}{f'#subdirectory={self._inside}' * bool(self._inside)}"
        return self._triage.json(
            *arguments, "--no-index", "--find-links", self.wheels, "--repo", f"lib={address}"
        )

    def only_range(self, **options):
        (span,) = self.ask("bisect", "bug", "--commits", **options)["axes"][0]["ranges"]
        return span


@pytest.fixture
def repository(triage):
    triage.scenario("lib==1.1")
    return Repository(triage)


def test_the_breaking_and_fixing_commits_are_named_and_the_working_tree_is_left_alone(triage, repository):
    repository.release("1.0")
    repository.idle(11)
    broke = repository.become("x", "Pass the mask on (#12)")
    repository.idle(20)
    repository.release("1.1", "lib-{}")
    repository.idle(7)
    fixed = repository.become("o")
    repository.idle(24)
    repository.release("1.2", "{}")
    (repository.folder / "lib/__init__.py").write_text("unsaved work")
    finding = repository.ask("bisect", "bug", "--commits")
    (span,) = finding["axes"][0]["ranges"]
    assert (span["first_bad_commit"], span["first_fixed_commit"]) == (broke, fixed)
    assert finding["probes"] <= 3 + 4
    boundary = span["boundaries"][0]
    # A folder may hold commits that the package's own site lacks.
    assert (boundary["commit"]["pull_request"], boundary["compare_url"]) == (None, None)
    assert (repository.folder / "lib/__init__.py").read_text() == "unsaved work"
    assert repository.ask("bisect", "bug", "--commits")["probes"] == 0
    triage.run("site", "--no-catalogue")
    assert "Pass the mask on" in (triage.folder / "site/bugs/bug.html").read_text()


@pytest.mark.slow
def test_a_commit_inside_a_merged_branch_in_a_subdirectory(triage):
    triage.scenario("lib==1.1")
    repository = Repository(triage, "packages/lib")
    repository.release("1.0", "lib/v{}")
    repository.git("switch", "--create", "feature")
    repository.idle(2)
    broke = repository.become("x")
    repository.idle(2)
    repository.git("switch", "main")
    repository.idle(2)
    repository.git("merge", "feature", "--message", "Merge pull request #7 from feature")
    repository.release("1.1", "lib/v{}")
    commit = repository.only_range()["boundaries"][0]["commit"]
    # The site that the package's metadata names need not have a folder's commits.
    assert (commit["hash"], commit["url"], commit["pull_request"]) == (broke, None, None)


@pytest.mark.parametrize(
    ("address", "pull"),
    [
        ("https://forge.example/team/lib.git", "https://forge.example/team/lib/pull/7"),
        ("git@gitlab.example:team/lib", "https://gitlab.example/team/lib/-/merge_requests/7"),
    ],
)
def test_a_commit_of_a_hosted_repository_links_to_its_pull_request(address, pull):
    subjects = {"abc": "Pass the mask on", "merge": "Merge pull request #7 from feature"}
    upstream = Upstream("lib", SimpleNamespace(url=address, subject=subjects.get), None, None)
    assert upstream.describe("abc", "merge").pull_request == pull


@pytest.mark.slow
def test_release_branches_and_a_cherry_picked_fix(repository):
    def branch_off(version):
        repository.git("switch", "--create", f"stable-{version}")
        repository.release(version)
        repository.git("switch", "main")
        repository.idle(2)

    branch_off("1.0")
    broke = repository.become("x")
    branch_off("1.1")
    on_main = repository.become("o", "Mend it")
    repository.git("switch", "stable-1.1")
    repository.idle(2)
    repository.git("cherry-pick", "-x", on_main)
    picked = repository.git("rev-parse", "HEAD")
    repository.release("1.1.1")
    repository.git("switch", "main")
    repository.idle(2)
    again = repository.become("x")
    repository.release("1.2")
    found = repository.ask("bisect", "bug", "--commits", "--full")["axes"][0]["ranges"]
    assert [(each["first_bad_commit"], each["first_fixed_commit"]) for each in found] == [
        (broke, picked),
        (again, None),
    ]


def test_where_the_culprit_does_not_build_the_candidates_are_listed(repository):
    repository.release("1.0")
    repository.idle(2)
    unbuildable = repository.commit("Break the build", project("lib", "1.0", CODE["x"], builds=False))
    mended = repository.commit("Mend the build", project("lib", "1.0", CODE["x"]))
    repository.idle(2)
    repository.release("1.1")
    span = repository.only_range()
    assert span["first_bad_commit"] is None
    assert [each["hash"] for each in span["boundaries"][0]["candidates"]] == [unbuildable, mended]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tag", "address", "why"),
    [
        ("", None, "no tag for 1.1"),
        ("v{}", "missing", "cannot be reached"),
        ("v{}", None, "the tag of 1.1 gives 'pass'"),
    ],
)
def test_without_a_commit_the_releases_answer_stands_with_the_reason(repository, tag, address, why):
    repository.release("1.0")
    repository.release("1.1", tag, code=CODE["x"])
    span = repository.only_range(address=address)
    assert (span["first_bad"], span["first_bad_commit"]) == ("1.1", None)
    assert why in span["boundaries"][0]["no_commit"]


@pytest.mark.slow
def test_a_fix_on_the_default_branch_is_named_advised_and_can_be_pinned(triage, repository):
    repository.become("x")
    repository.release("1.1")
    repository.idle(3)
    fixed = repository.become("o")
    repository.idle(3)
    advice = repository.ask("advise", "bug", "--head")
    assert f"default branch by {fixed[:10]}, not yet released" in advice["headline"]
    requirement = f"lib @ git+{repository.folder.as_uri()}@{fixed}"
    assert advice["options"][0]["command"] == f"pip install '{requirement}'"
    for pin, outcome in ((requirement, "pass"), (f"{requirement}~1", "bug")):
        done = triage.json("run", "bug", "--no-index", "--find-links", repository.wheels, "--pin", pin)
        assert done["outcome"] == outcome


@pytest.mark.slow
@pytest.mark.parametrize("bad", ["main", "lib@main"])
def test_a_release_that_works_and_a_branch_that_does_not_end_at_the_commit(triage, repository, bad):
    repository.release("1.0")
    repository.idle(4)
    broke = repository.become("x", "Pass the mask on")
    repository.idle(3)
    triage.virtualenv("--no-index", "--find-links", repository.wheels, "lib")
    triage.write("app/train.py", "import lib\nlib.work()")
    question = ("app/train.py", "--good", "1.0", "--bad", bad)
    assert (
        f"broke in lib commit {broke[:10]} (Pass the mask on)"
        in repository.ask("bisect", *question)["headline"]
    )
    assert repository.ask("blame", *question)["culprits"][0]["commit"]["hash"] == broke


@pytest.mark.slow
def test_the_commit_that_made_it_bigger_is_named(triage, repository):
    repository.release("1.0")
    repository.idle(3)
    grew = repository.commit("Keep everything", {"lib/__init__.py": "def work():\n    return b'x' * 10**8"})
    repository.idle(3)
    repository.release("1.1")
    (span,) = repository.ask("bisect", "bug", "--symptom", "memory", "--commits")["axes"][0]["ranges"]
    assert span["first_bad_commit"] == grew
