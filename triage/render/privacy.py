"""What must not be published: passwords, tokens, and where things are on this machine.

No pattern takes in a quote or a backslash, so they can be run over JSON as well as over plain text.
"""

import re
from pathlib import Path

_HOME = str(Path.home())
_PATH = r"""[^\s'"()\\]"""
_BEGINS = r"(?:(?<=\\n)|(?<![\w./-]))"
_SECRET = r"token|key|secret|password|signature|credential|sig"
_RULES = [
    ("://", re.compile(r"""(?<=://)[^/\s"\\]+@"""), "****@"),
    ("://", re.compile(rf"""([?&][\w-]{{0,30}}(?:{_SECRET})=)[^&\s'"\\]+""", re.IGNORECASE), r"\1****"),
    ("/venv/", re.compile(rf"{_BEGINS}/{_PATH}{{0,300}}?/envs/[0-9a-f]{{10}}/venv/"), "<venv>/"),
    ("/triage-", re.compile(rf"{_BEGINS}/{_PATH}{{0,300}}?/triage-\w{{8}}/(?:work/(?:\./)?)?"), ""),
    (
        _HOME,
        re.compile(rf"(?:{_BEGINS}|(?<=://)){re.escape(_HOME)}(?![\w.-])" if _HOME != "/" else "(?!)"),
        "~",
    ),
    ("/home/", re.compile(r"""/home/[^/\s'"\\]+"""), "~"),
    ("/Users/", re.compile(r"""/Users/[^/\s'"\\]+"""), "~"),
]


def scrub(text: str) -> str:
    for sign, pattern, replacement in _RULES:
        if sign in text:
            text = pattern.sub(replacement, text)
    return text
