import pytest

NEEDS = "import base\ndef work():\n    if base.LEVEL < {}:\n        raise TypeError('base is too old')\n"
USES_ADDON = "import addon\naddon.work()"


@pytest.fixture
def stack(triage, index):
    """addon 2.N needs base 1.2N. Only addon 2.3 says so, and it says too little."""
    for minor in range(8):
        index.publish("base", f"1.{minor}", f"LEVEL = {minor}", day=10 * minor)
    for minor in range(4):
        requires = ["base>=1.4"] if minor == 3 else []
        index.publish("addon", f"2.{minor}", NEEDS.format(2 * minor), requires=requires, day=20 * minor + 5)
    options = 'title = "Work <b>hard</b>"\naxes = { base = "", addon = "" }'
    triage.scenario("base", "addon", code=USES_ADDON, options=options, name="tables/smoke")
    return triage
