import pytest


@pytest.fixture
def stack(index):
    """`lib` loses `old` in 1.4 and `older` in 1.7, `addon` fails from 2.3 on, and `calm` never breaks."""
    for minor in range(10):
        day = 100 * minor
        index.publish("lib", f"1.{minor}", "old = 1\n" * (minor < 4) + "older = 1\n" * (minor < 7), day=day)
        index.publish(
            "addon",
            f"2.{minor}",
            f"def work():\n    assert {minor < 3}, 'too new'",
            requires=["calm"],
            day=day,
        )
        index.publish("calm", f"3.{minor}", day=day)


JOB = "import addon\nfrom lib import older\nfrom lib import old\naddon.work()\n"
BEST = {"addon": "2.2", "calm": "3.9", "lib": "1.3"}


def held(answer):
    return {each["package"]: (each["version"], each["first_bad"]) for each in answer["held"]}
