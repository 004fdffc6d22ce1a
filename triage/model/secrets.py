"""Values that are known to be secret by where they stand: in a variable, on a command line, in an address.

Once known, a value is masked wherever it turns up, even in a line that gives no hint of what it is.
"""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

MASK = "****"

# The last word of a name decides, so `--tokenizer`, `max_tokens` and `KEY_FILE` are no secrets.
_PASSWORD_NAME = re.compile(r"(?i)(passw(or)?d|passphrase|secret|credentials?|(^|[\W_])(pass|pwd?))[\W\d_]*$")
_TOKEN_NAME = re.compile(r"(?i)(token|key|auth(orization)?|cookie|signature|(^|[\W_])(pat|sig))[\W\d_]*$")
_NAMED = re.compile(
    r"""(?<![\w.-])(?=(?P<name>[\w.-]{2,60})["']?\]?(?P<sign>\ ?=\ ?|[:,]\ ?|\ )(?:(?:Bearer|Basic|[Tt]oken)\ )?"""
    r"""(?:b?(?P<quote>["'])(?P<quoted>[^"'\n]{1,2000})(?P=quote)|(?P<bare>[^\s"'`&,;()\[\]{}<>=][^\s"'`&,;()\[\]{}<>]*)))"""
)
_BEARER = re.compile(r"\bBearer ([\w.~+/=-]{8,})")
_ADDRESS = re.compile(
    r"""(?:://|^(?=[^\s/:@]+:[^\s/@]+@))(?:(?P<login>[^/\s"']+)@)?[^/\s"'?]*(?P<rest>[^\s"']*)"""
)
_PLAIN = re.compile(r"[A-Za-z][a-z]{0,11}\d{0,2}\.?|[a-z_]{1,30}|v?\d{1,6}([.,]\d+)*|\W*")
# A tokenizer's special token, or a dotted name such as `model.layers.0` or `_lib.FLAG`.
_CODE = re.compile(r"<.*>|\[.*\]|[a-z_]+(\.([a-z_]+|\d+|[A-Z][A-Z\d]*_[A-Z\d_]+))+")
_SHORTEST = 6
_SHORTEST_RANDOM = 16
# Words make up most of a class's name, and about a sixth of random letters and digits.
_MOST_IN_WORDS = 0.45


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        spellings = {each for value in values for each in _spellings(value) if len(each) >= _SHORTEST}
        # A password within an address must not break up the address before that is masked whole.
        self._spellings = sorted(spellings, key=lambda each: (-len(each), each))

    def masked(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return text

    def masked_to_the_end(self, text: str) -> str:
        """For a text that may have been shortened in the middle of a secret."""
        text = self.masked(text)
        whole = text.removesuffix("…")
        for spelling in self._spellings:
            start = whole.rfind(spelling[:_SHORTEST])
            if start >= 0 and spelling.startswith(whole[start:]):
                return whole[:start] + MASK
        return text


def _spellings(value: str) -> set[str]:
    """As it is, as an address or `repr` writes it, and line by line."""
    encoded = quote(value, safe="", errors="replace")
    return {value, unquote(value), encoded, repr(value)[1:-1], *map(str.strip, value.splitlines())}


def is_secret_name(name: str) -> bool:
    return bool(_PASSWORD_NAME.search(name) or _TOKEN_NAME.search(name))


def looks_random(word: str) -> bool:
    """True of `Zq7x91KpLw3mN8rT`, and not of `Wav2Vec2ForCTCLoss`, a version or a hash."""
    if len(word) < _SHORTEST_RANDOM or not (word.isascii() and word.isalnum()):
        return False
    if not (re.search("[A-Z]", word) and re.search("[a-z]", word)):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{2,}|[A-Z]{3,}(?=[A-Z][a-z]{3})|^[a-z]{3,}", word)))
    changes_of_case = len(re.findall(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])", word))
    return in_words < _MOST_IN_WORDS * len(word) or changes_of_case > len(word) / 4


def in_variables(variables: Mapping[str, str]) -> Iterator[str]:
    """Those that their names mark, and the passwords inside the others."""
    for name, value in variables.items():
        if _is_secret(name, value):
            yield value
        yield from in_text(value)


def in_passed_variables(variables: Mapping[str, str]) -> Iterator[str]:
    """A variable that is passed on purpose may be a secret under any name, unless it is a word or a file."""
    yield from in_variables(variables)
    for name, value in variables.items():
        if is_secret_name(name) or not (_PLAIN.fullmatch(value) or os.path.exists(value)):
            yield value


def in_command(words: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *words]):
        if before.startswith("-") and not word.startswith("-") and _is_secret(before, word):
            yield word
        if before in ("-u", "--user", "--login"):
            yield word.partition(":")[2]
        name, _, value = word.partition("=")
        if _is_secret(name, value):
            yield value
        yield from filter(looks_random, re.split(r"[\W_]", word))
        yield from in_text(word)


def in_text(text: str) -> Iterator[str]:
    """In its addresses, and after a name such as `password=` or `--api-token`."""
    for address in _ADDRESS.finditer(text):
        yield from _in_address(address["login"] or "", address["rest"])
    yield from (token for token in _BEARER.findall(text) if not _PLAIN.fullmatch(token))
    for found in _NAMED.finditer(text):
        name, sign, value = found["name"], found["sign"], found["quoted"] or found["bare"]
        is_prose = sign.strip() in ("", ",") and not name.startswith("--")
        # "password: required" is a sentence, and `password=password` is code.
        is_a_word = not found["quoted"] and _PLAIN.fullmatch(value) and (sign != "=" or is_secret_name(value))
        if not (is_prose or is_a_word or value.startswith("--")) and _is_secret(name, value):
            yield value


def _is_secret(name: str, value: str) -> bool:
    """A token or a key that is a plain word belongs to a tokenizer or a dictionary."""
    if _PASSWORD_NAME.search(name):
        return not os.path.exists(value)
    if not _TOKEN_NAME.search(name) or os.path.exists(value):
        return False
    return not (_PLAIN.fullmatch(value) or _CODE.fullmatch(value))


def _in_address(login: str, rest: str) -> Iterator[str]:
    user, _, password = login.partition(":")
    if password:
        yield from (password, b64encode(unquote(login).encode(errors="replace")).decode())
    if not _PLAIN.fullmatch(user):
        yield user
    path, _, query = rest.partition("#")[0].partition("?")
    for segment in path.split("/"):
        if any(map(looks_random, re.split(r"[\W_]", segment))):
            yield segment
    for name, _, value in (pair.partition("=") for pair in query.split("&")):
        if is_secret_name(name) or looks_random(value):
            yield value


def in_index(address: str) -> Iterator[str]:
    """Any odd part of an index's path or query may be its token, whatever that looks like."""
    yield from in_text(address)
    if address.startswith("http") and (found := _ADDRESS.search(address)):
        parts = re.split(r"[/?&=]", found["rest"])
        yield from (each for each in parts if len(each) >= 10 and re.search(r"[\dA-Z]", each))
