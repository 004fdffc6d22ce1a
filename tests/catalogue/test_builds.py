"""A bug that was run with one build of a package, for someone who has another."""

from dataclasses import replace

import pytest

from tests.support.findings import MASK, plant
from triage.findings.builds import family, for_builds_in
from triage.store.catalogue import Catalogue

WORDS = "grow_tree() got an unexpected keyword argument 'max_leaves'"


@pytest.mark.parametrize(
    ("one", "other", "are_builds"),
    [
        ("opencv-python", "opencv-contrib-python-headless", True),
        ("xgboost", "xgboost-cpu", True),
        ("faiss-cpu", "faiss-gpu-cu12", True),
        ("psycopg2", "psycopg2-binary", True),
        ("cupy-cuda11x", "cupy-cuda12x", True),
        ("psycopg", "psycopg2-binary", False),
        ("flask", "flask-login", False),
        ("sphinx", "sphinx-contrib", False),
        ("django-comments", "django-contrib-comments", False),
        ("nvidia-cuda-nvcc", "nvidia-nvcc", False),
    ],
)
def test_which_names_are_builds_of_one_package(one, other, are_builds):
    assert (family(one) == family(other)) is are_builds


@pytest.mark.parametrize(
    ("packages", "message", "changes"),
    [
        (["trees", "trees-cpu"], MASK, {}),
        (["trees"], MASK, {"kind": "install"}),
        (["trees"], MASK, {"supplied_by": ("trees",)}),
        (["trees"], "libGL.so.1: cannot open shared object file", {}),
    ],
)
def test_a_bug_stays_with_its_own_build(packages, message, changes):
    bug = replace(plant("bug", {"trees-cpu": "oXo"}, message=message)[0], **changes)
    assert for_builds_in(packages, [bug]) == [bug]


def test_check_and_explain_answer_for_the_users_build_and_name_the_one_that_was_run(triage):
    histories = {"trees-cpu": "xXo", "parts": "oXx"}
    Catalogue(triage.db).keep_fetched([plant("pair", histories, message=WORDS)[0]])
    freeze = triage.write("freeze.txt", "trees==1.1\nparts==1.1\n")
    error = f"TypeError: {WORDS}\n"
    (checked,) = triage.json("check", freeze)["affected"]
    (installed,) = triage.json("explain", "--env", freeze, given=error)["matches"]
    (pasted,) = triage.json("explain", given=f"{error}\n{freeze.read_text()}")["matches"]
    assert (checked["inferred"], installed["standing"], pasted["standing"]) == (True, "inferred", "inferred")
    for answer in (checked, installed, pasted):
        assert answer["options"][0]["command"] == "pip install trees==1.2"
        assert answer["headline"].endswith("this was run with trees-cpu, another build of trees")
    assert triage.json("check", given="trees==1.2\nparts==1.1")["answer"] == "fine"
