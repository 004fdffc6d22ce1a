"""Reading reports as they are pasted."""

from textwrap import dedent, indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.intake.labelled import LABELLED, read
from triage.intake.report import parse_report
from triage.model.errors import BadInput


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_reports(name):
    text, answer = LABELLED[name]
    assert read(text) == answer


BOTH = {"torch": "2.1.2", "peft": "0.7.1"}
LISTINGS = {
    "freeze": "peft==0.7.1\nTorch==2.1.2",
    "pip list": "Package    Version\n---------- -------\npeft       0.7.1\ntorch      2.1.2",
    "pip show": "Name: peft\nVersion: 0.7.1\nRequires: numpy, torch\n---\nName: torch\nVersion: 2.1.2",
    "install log": """
        Collecting peft
          Downloading peft-0.7.1-py3-none-any.whl (168 kB)
        Requirement already satisfied: torch>=1.13.0 in ./env/site-packages (from peft) (2.1.2)
          Attempting uninstall: peft
            Found existing installation: peft 0.5.0
              Successfully uninstalled peft-0.5.0
        Successfully installed peft-0.7.1
    """,
    "uv log": "Installed 2 packages in 31ms\n - peft==0.5.0\n + peft==0.7.1\n + torch==2.1.2",
    "conda list": """
        # Name                    Version                   Build  Channel
        openssl                   3.0.12               h7f8727e_0
        peft                      0.7.1                    pypi_0    pypi
        pytorch                   2.1.2           py3.10_cuda12.1_cudnn8.9.2_0    pytorch
    """,
    "poetry show": "peft    0.7.1  Parameter-Efficient Fine-Tuning\ntorch   2.1.2  Tensors and networks",
    "transformers-cli env": """
        - `peft` version: 0.7.1
        - Platform: Linux-5.15.0-91-generic-x86_64-with-glibc2.35
        - PyTorch version (GPU?): 2.1.2 (True)
        - Tensorflow version (GPU?): not installed (NA)
    """,
    "collect_env": """
        PyTorch version: 2.1.2
        CUDA used to build PyTorch: 12.1
        OS: Ubuntu 22.04.3 LTS (x86_64)
        GCC version: (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0
        CMake version: version 3.22.1
        Nvidia driver version: 535.104.05
        CPU max MHz:                        3500.0000
        Versions of relevant libraries:
        [pip3] peft==0.7.1
        [conda] mkl                       2023.1.0         h213fc3f_46344
    """,
    "ds_report": "torch version .......... 2.1.2\ntorch cuda version ..... 12.1\npeft version ..... 0.7.1",
    "aligned": "OS-release : 5.15.0\npeft       : 0.7.1\ntorch      : 2.1.2\nscipy      : None",
    "table": "| Package | Version |\n|---|---|\n| `peft` | 0.7.1 |\n| PyTorch | 2.1.2 |\n| CUDA | 12.1 |",
    "wide table": "| peft | torch |\n|---|---|\n| 0.7.1 | 2.1.2 |",
    "prose": "I am on peft 0.7.1 with PyTorch v2.1.2 on Ubuntu 22.04, and the loss stays at 0.693.",
}


@pytest.mark.parametrize("form", LISTINGS)
@pytest.mark.parametrize("wrap", ["{}", "# It fails\n\n```\n{}\n```\nThanks!"])
def test_versions(form, wrap):
    assert parse_report(wrap.format(dedent(LISTINGS[form]).strip("\n"))).environment.packages == BOTH


@pytest.mark.parametrize(
    ("text", "packages", "known_good"),
    [
        ("It worked with peft 0.5.0 but fails on peft 0.7.1.", {"peft": "0.7.1"}, {"peft": "0.5.0"}),
        ("It broke when I upgraded peft from 0.5.0 to 0.7.1.", {"peft": "0.7.1"}, {"peft": "0.5.0"}),
        ("I use the latest peft and transformers from main.", {"peft": "latest", "transformers": "main"}, {}),
        ("torch==2.1.2+cu118\npeft==0.8.0.dev0", {"torch": "2.1.2+cu118", "peft": "0.8.0.dev0"}, {}),
        ("peft @ git+https://forge.example/a/peft@abc", {"peft": "git+https://forge.example/a/peft@abc"}, {}),
        ("<!-- Example: peft 0.1.0 -->\nI have not tried peft 0.9.0.", {}, {}),
    ],
)
def test_what_is_said_about_versions(text, packages, known_good):
    report = parse_report(text)
    assert (report.environment.packages, report.known_good) == (packages, known_good)


PLAIN = """Traceback (most recent call last):
  File "train.py", line 3, in <module>
    model()
  File "/env/lib/python3.10/site-packages/peft/lora.py", line 71, in forward
    return self.base(**kwargs)
TypeError: forward() got an unexpected keyword argument 'mask'
"""
LAST_LINE = PLAIN.splitlines()[-1]
TRACEBACKS = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "quoted": indent(PLAIN, "> "),
    "rank": indent(PLAIN, "[rank3]: "),
    "timestamps": indent(PLAIN, "2024-01-02T03:04:05.1234567Z "),
    "colours": PLAIN.replace("TypeError", "\x1b[1;35mTypeError\x1b[0m"),
    "interleaved": "".join(f"[rank0]: {line}\n[rank1]: {line}\n" for line in PLAIN.splitlines()),
    "ipython": f"""
TypeError                                 Traceback (most recent call last)
Cell In[4], line 1
----> 1 model()

File /env/lib/python3.10/site-packages/peft/lora.py:71, in Layer.forward(self, **kwargs)
---> 71     return self.base(**kwargs)

{LAST_LINE}""",
    "colab": f"""
TypeError                                 Traceback (most recent call last)
[<ipython-input-4-0a1b>](https://localhost:8080/#) in <cell line: 1>()
----> 1 model()

3 frames
[/usr/local/lib/python3.10/dist-packages/peft/lora.py](https://localhost:8080/#) in forward(self, **kwargs)
---> 71     return self.base(**kwargs)

{LAST_LINE}""",
    "rich": f"""
╭──────────── Traceback (most recent call last) ────────────╮
│ /env/lib/python3.10/site-packages/peft/lora.py:71 in forw │
│ ❱ 71 │   return self.base(**kwargs)                       │
╰───────────────────────────────────────────────────────────╯
{LAST_LINE}""",
    "pytest": f"""
tests/test_a.py:3: in test_it
    model()
/env/lib/python3.10/site-packages/peft/lora.py:71: in forward
    return self.base(**kwargs)
E   {LAST_LINE}
=== short test summary info ===
FAILED tests/test_a.py::test_it - TypeError: forward() got an unexp...""",
}


@pytest.mark.parametrize("form", TRACEBACKS)
def test_tracebacks(form):
    report = parse_report(TRACEBACKS[form])
    ((error,),) = report.errors
    assert (str(error), report.environment.python) == (LAST_LINE, "3.10")
    assert (error.frames[-1].file, error.frames[-1].line) == ("peft/lora.py", 71)


def test_a_chain_is_one_error_and_a_thread_keeps_each_of_its_errors():
    link = "\nThe above exception was the direct cause of the following exception:\n\n"
    wrapper, later = (
        PLAIN.replace(LAST_LINE, line) for line in ("RuntimeError: failed", "KeyError: 'cache'")
    )
    errors = parse_report(f"{PLAIN}{link}{wrapper}\nAnd after upgrading:\n\n{later}").errors
    assert [[each.exception for each in chain] for chain in errors] == [
        ["RuntimeError", "TypeError"],
        ["KeyError"],
    ]


FRAGMENTS = [line for text in (*LISTINGS.values(), *TRACEBACKS.values()) for line in text.splitlines()]


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*FRAGMENTS, "```", "import a", "\0"]) | st.text(max_size=20)),
    st.sampled_from("\n "),
)
def test_any_mixture_is_read_and_no_version_is_made_up(parts, between):
    text = between.join(parts)
    assert all(version in text.lower() for version in parse_report(text).environment.packages.values())


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "1.",
        " ",
        "a ",
        "(",
        "a-",
        "<!--",
        "```\n",
        "| a ",
        "A: ",
        "Error: ",
        "import a\n",
        "a  1.2  ",
        "a.__version__ ",
    ],
)
def test_long_repetitions_come_to_an_end(unit):
    assert (
        parse_report(f"peft==0.7.1\n\n{unit * (50_000 // len(unit))}").environment.packages["peft"] == "0.7.1"
    )


def test_over_a_megabyte_is_refused():
    with pytest.raises(BadInput, match="over 1 MB"):
        parse_report("a" * (10**6 + 1))


def test_too_many_lines_are_refused():
    with pytest.raises(BadInput, match="over 50,000 lines"):
        parse_report("\n" * 50_001)


def test_a_bare_version_is_not_given_to_a_distant_one_in_a_listing():
    text = "# pandas loses my sheet\n\nDowngrading to 1.4.4 resolves it.\n\n```\namqp==5.1.1\nasttokens==2.0.8\n```"
    assert parse_report(text).known_good == {"pandas": "1.4.4"}


@pytest.mark.parametrize("inner", ["    ```\n    a\n    ```", "    Answer inside ```"])
def test_a_fence_inside_the_code_does_not_end_its_block(inner):
    code = f'import lib\ndef ask():\n    """\n{inner}\n    """\nlib.work()'
    assert parse_report(f"It fails.\n\n```python\n{code}\n```\n").code.strip() == code
