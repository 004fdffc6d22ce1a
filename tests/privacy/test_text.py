"""What is taken out of a text, and what is left alone."""

import socket
import subprocess
import sys

import pytest

from triage.model import secrets
from triage.model.secrets import Secrets
from triage.privacy.redactor import Redactor

RANDOM = "Zq7" + "x9Kp3Lw" * 3


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"bad token hf_{'madeup' * 5}", "bad token ****"),
        (f"key AKIA{'MADEUP00' * 2} is unknown", "key **** is unknown"),
        (f"refused ghp_{'madeup' * 6}.", "refused ****."),
        (f"Incorrect API key provided: sk-proj-{'made1up' * 4}", "Incorrect API key provided: ****"),
        (f"no session {RANDOM}", "no session ****"),
        ("host=db password=madeup user=ada", "host=db password=**** user=ada"),
        ("{'api_key': 'made-up-1', 'key': 'name'}", "{'api_key': '****', 'key': 'name'}"),
        ("Authorization: Bearer made-up-1", "Authorization: Bearer ****"),
        (
            "Command '['run', '--db-password', 'made-up']' failed",
            "Command '['run', '--db-password', '****']' failed",
        ),
        ("at postgres://app:made-up@db.corp/x, with made-up", "at postgres://…, with ****"),
        ("Failed to fetch: `https://index.corp/abc/simple/lib/`", "Failed to fetch: `https://…`"),
        ("run it with --find-links /srv/wheels", "run it with --find-links …"),
        (
            "-----BEGIN PRIVATE KEY-----\nmadeupmadeupmadeup\n-----END PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----****-----END PRIVATE KEY-----",
        ),
        ("No such file: '/home/ada/x' or C:\\Users\\ada\\x", "No such file: '~/x' or ~\\x"),
        ("in /home/ada/.venv/lib/python3.9/site-packages/lib/a.py", "in /…/site-packages/lib/a.py"),
        ("\x1b]8;;http://a.invalid\x07see\x1b]8;;\x07 \x1b[2Jthis", "see this"),
    ],
)
def test_what_is_taken_out(text, left):
    assert Redactor().text(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "torch 2.1.0.dev20230801+cu121 at 3f786850e387550fdab836ed7e6dc881de23001b",
        "revision='3f786850e387550fdab836ed7e6dc881de23001b'",
        "cannot import name 'Wav2Vec2ForSequenceClassification' or 'Qwen2VLForConditionalGeneration'",
        "no GPTNeoXForCausalLM, T5ForConditionalGeneration, XLMRobertaXLForMaskedLM or Int8DynActInt4WeightQuantizer",
        "undefined symbol: _ZN2at4_ops5zeros4callEN3c108ArrayRefINS2_6SymIntEEE",
        "hf_hub_download() got an unexpected keyword argument 'use_auth_token'",
        "Set `tokenizer.pad_token = tokenizer.eos_token`, or pad_token='[PAD]' with max_new_tokens=100000",
        "password: field required; Unexpected key: 'model.layers.0.weight'",
        "/usr/lib/x86_64-linux-gnu/libstdc++.so.6: version `GLIBCXX_3.4.29' not found",
    ],
)
def test_an_ordinary_error_is_left_alone(text):
    assert Redactor().text(text) == text


def test_the_secrets_of_this_process_are_known_under_no_name(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "made-up-1")
    monkeypatch.setenv("SETTING", "made-up-2")
    monkeypatch.setenv("UV_INDEX", "corp=https://index.corp/made0up0three/simple")
    monkeypatch.setattr(sys, "argv", ["triage", "--pass-env=SETTING", "--", "run", "db.password=made-up-4"])
    assert Redactor().text("made-up-1 made-up-2 index.corp made0up0three made-up-4") == " ".join(["****"] * 5)


def test_a_command_keeps_the_arguments_that_only_sound_secret():
    words = [
        "train.py",
        "--tokenizer",
        "bert-base",
        "--max-tokens",
        "100000",
        "--sort-key",
        "length",
        "-k",
        "test_a1",
    ]
    assert Secrets(secrets.in_command(words)).masked(" ".join(words)) == " ".join(words)


def test_a_password_is_masked_as_its_address_spells_it_and_as_it_is():
    known = Secrets(secrets.in_passed_variables({"DB": "mysql://ada:made%40up@db/x", "DTYPE": "bfloat16"}))
    assert known.masked("made@up made%40up bfloat16") == "**** **** bfloat16"


def test_the_scanner_opens_no_connection(monkeypatch):
    opened = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: opened.append(arguments) or [])
    assert Redactor().text(f"xoxb-1234-5678-{'madeup' * 3}") == "****"
    assert opened == []


def test_explain_does_not_wait_for_the_scanner(triage):
    command = [sys.executable, "-X", "importtime", "-m", "triage", "explain"]
    done = subprocess.run(
        command, input="KeyError: 1", env=triage.env, cwd=triage.folder, capture_output=True, text=True
    )
    assert "triage.store.catalogue" in done.stderr
    assert "detect_secrets" not in done.stderr
