"""Secrets that are known by their shape, found with detect-secrets.

Only its patterns are used. Its checks of a key against the service that issued it are never called.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from triage.model.secrets import looks_random

if TYPE_CHECKING:
    from detect_secrets.plugins.base import RegexBasedDetector

# The library has no pattern for the tokens of Hugging Face, OpenAI, Anthropic, GitLab, PyPI and Google,
# nor for GitHub's newer ones.
_PREFIXED = re.compile(
    r"(?<![\w-])(?:hf_[A-Za-z0-9]{20,}|(?:sk|gl[a-z]{2,4}|pypi)-(?=[\w-]*[A-Z\d])[\w-]{20,}|github_pat_\w{20,}|AIza[\w-]{30,})"
)
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|\Z)", re.DOTALL)
_WORD = re.compile(r"[\w+-]{16,}")
_HASH = re.compile(r"[0-9a-f]{7,}")
# No pattern of the library fits a text without such a stretch, and most texts have none.
_WORTH_SCANNING = re.compile(r"[\w+/=.-]{13}")


def scan(text: str) -> Iterator[str]:
    if not _WORTH_SCANNING.search(text):
        return
    yield from _PREFIXED.findall(text)
    yield from _KEY_BLOCK.findall(text)
    for word in _WORD.findall(text):
        is_mangled_symbol = word.startswith(("_Z", "__Z"))
        if not is_mangled_symbol and any(map(looks_random, re.split(r"[_+-]", word))):
            yield word
    for detector in _detectors():
        for found in detector.analyze_string(text):
            # Some patterns give only the token's prefix.
            start = re.escape(found.strip(' =:"'))
            whole = re.findall(rf"(?<![\w-]){start}[\w-]*", text)
            yield from (each for each in whole if len(each) >= 12 and not _HASH.fullmatch(each))


@cache
def _detectors() -> list["RegexBasedDetector"]:
    """Imported late, since that takes a fifth of a second."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    # The other detectors go by entropy or by a nearby word, and take hashes and tokenizers' settings for secrets.
    kinds = get_mapping_from_secret_type_to_class().values()
    return [kind() for kind in kinds if issubclass(kind, RegexBasedDetector)]
