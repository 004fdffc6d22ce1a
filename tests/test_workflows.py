"""The workflows and the action."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import yaml

from tests.support.findings import MASK, plant, store
from tests.support.forges import REPOSITORY, GitHub
from tests.support.tools import CHECKOUT, program


def test_the_workflows_pass_actionlint():
    workflows = sorted(CHECKOUT.glob(".github/workflows/*.yml"))
    done = subprocess.run([program("actionlint"), *workflows], cwd=CHECKOUT, capture_output=True, text=True)
    assert (len(workflows), done.stdout, done.returncode) == (5, "", 0)


def test_the_actions_last_step_answers_an_event(triage):
    store(triage.folder / "nightly.sqlite", plant("known", {"lib": "oXo"}))
    triage.run("export", "results.jsonl", env={"TRIAGE_DB": "nightly.sqlite"})
    step = yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"][-1]
    with closing(GitHub()) as github:
        thread = github.open(f"lib==1.1\n\nTypeError: {MASK}")
        variables = triage.env | {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_EVENT_NAME": "issues",
            "GITHUB_EVENT_PATH": str(triage.write("event.json", json.dumps(github.payload(thread)))),
            "TRIAGE_TOKEN": "token",
            "RESULTS": "results.jsonl",
        }
        for post, comments in (("", 0), ("true", 1)):
            subprocess.run(
                ["bash", "-ec", step["run"]], cwd=triage.folder, env=variables | {"POST": post}, check=True
            )
            assert len(thread.said) == comments
