"""Which of the user's environment variables and model files a probe gets."""

import pytest

SETTINGS = {"HF_ENDPOINT": "hub", "HF_HUB_ETAG_TIMEOUT": "9", "CC": "clang", "no_proxy": "127.0.0.1"}
SECRETS = {"HF_TOKEN": "hf_abcdefghijk", "MY_SETTING": "mine"}
DOWNLOADS = """\
import os, pathlib
home = pathlib.Path(os.environ["HF_HOME"], "hub")
if not (home / "model").exists():
    home.mkdir(parents=True, exist_ok=True)
    (home / "model").write_text("weights")
    print("downloaded")
"""


@pytest.fixture
def user(triage):
    triage.virtualenv()
    triage.write("show.py", "import os\nfor pair in os.environ.items():\n    print('%s=%s' % pair)")
    triage.write("load.py", DOWNLOADS)
    return triage


def test_settings_reach_a_trusted_probe_and_others_only_when_asked(user):
    user.run("run", "show.py", env=SETTINGS | SECRETS)
    (log,) = user.logs()
    assert all(f"{name}={value}" in log for name, value in SETTINGS.items())
    assert not any(f"{name}=" in log for name in SECRETS)
    user.run("forget", "--all")
    user.run("run", "show.py", "--pass-env", "MY_SETTING", "--pass-env", "HF_TOKEN", env=SECRETS)
    (log,) = user.logs()
    assert "MY_SETTING=mine" in log
    assert "HF_TOKEN=****" in log


def test_probes_share_one_model_cache(user):
    for _ in range(2):
        user.run("run", "load.py")
    assert sum("downloaded" in log for log in user.logs()) == 1


def test_a_sandboxed_probe_reads_the_models_and_gets_no_more(user, sandbox):
    user.run("run", "load.py")
    user.write("home/.cache/huggingface/token", "hf_secret")
    code = """\
        import os, pathlib
        home = pathlib.Path(os.environ["HF_HOME"])
        assert (home / "hub" / "model").read_text() == "weights"
        assert not (home / "token").exists() and "HF_ENDPOINT" not in os.environ
        assert not os.access(home / "hub" / "model", os.W_OK)
        """
    user.write("look.py", code)
    assert user.json("run", "look.py", "--sandbox", env=SETTINGS)["outcome"] == "pass"


def test_no_login_reaches_a_probe_unasked(user):
    for name in ("token", "stored_tokens"):
        user.write(f"home/.cache/huggingface/{name}", "made-up-login")
    user.write("show.py", "import os\nprint(dict(os.environ), os.listdir(os.environ['HF_HOME']))")
    given = {
        "HF_ENDPOINT": "http://ada:made-up-1@hub.invalid/?token=made-up-2",
        "https_proxy": "ada:made-up-3@proxy.invalid:3128",
        "HF_HUB_LOGIN": "made-up-4",
        "HF_XET_AUTH": "made-up-5",
        "no_proxy": "127.0.0.1",
    }
    user.run("run", "show.py", env=given)
    (log,) = user.logs()
    assert "made-up" not in log
    assert all(part in log for part in ("'http://hub.invalid/", "'proxy.invalid:3128'", "['hub']"))


def test_the_sandbox_hides_a_login_that_lies_among_the_models(user, sandbox):
    folder = user.write("home/models/token", "made-up-login").parent
    user.write("home/models/model", "weights")
    user.write("look.py", f"import os\nos.system('cat {folder}/*')")
    user.run("run", "look.py", "--sandbox", env={"HF_HOME": str(folder), "HF_HUB_CACHE": str(folder)})
    (log,) = user.logs()
    assert "weights" in log
    assert "made-up" not in log
