"""What must not be published: passwords, tokens, and where things are on this machine."""

import re
from pathlib import Path

_HOME = str(Path.home())
_RULES = [
    ("@", re.compile(r"(?<=://)[^/\s]+@"), "****@"),
    (
        "=",
        re.compile(r"([?&][\w-]*(?:token|key|secret|password|signature|credential|sig)=)[^&\s'\"]+", re.I),
        r"\1****",
    ),
    ("/venv/", re.compile(r"(?<![^\s'\"(=:])/[^\s'\"()]*/envs/[0-9a-f]{10}/venv/"), "<venv>/"),
    ("/triage-", re.compile(r"(?<![^\s'\"(=:])/[^\s'\"()]*/triage-\w{8}/(?:work/(?:\./)?)?"), ""),
    (_HOME, re.compile(rf"{re.escape(_HOME)}(?![\w.-])" if len(_HOME) > 1 else r"(?!)"), "~"),
    ("/home/", re.compile(r"(?<![\w.-])/home/[^/\s'\"]+"), "~"),
    ("/Users/", re.compile(r"(?<![\w.-])/Users/[^/\s'\"]+"), "~"),
]


def scrub(text: str) -> str:
    for sign, pattern, replacement in _RULES:
        if sign in text:
            text = pattern.sub(replacement, text)
    return text
