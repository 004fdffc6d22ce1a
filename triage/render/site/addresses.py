"""Where each page lives, from the site's root."""

import re

from triage.model.files import digest
from triage.model.pair_table import PairTable
from triage.model.stack import StackSet

FINDINGS = "data/findings.json"


def slug(name: str) -> str:
    """Safe as a file's name and in an address, and distinct even where case is ignored."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-")[:80]
    return safe if safe == name else f"{safe or 'x'}-{digest(name)[:6]}"


def bug_page(scenario: str) -> str:
    return f"bugs/{slug(scenario)}.html"


def badge(scenario: str) -> str:
    return f"badges/{slug(scenario)}.svg"


def bug_data(scenario: str) -> str:
    return f"data/bugs/{slug(scenario)}.js"


def package_data(package: str) -> str:
    return f"data/packages/{slug(package)}.js"


def names_data(piece: str) -> str:
    """A package's, or with a dash before it, what no package can be called."""
    return f"data/names/{piece}.js"


def set_file(found: StackSet, suffix: str) -> str:
    return f"sets/{slug(found.key)}.{suffix}"


def package_page(package: str) -> str:
    return f"packages/{slug(package)}.html"


def pair_page(first: str, second: str) -> str:
    return "pairs/{}--{}.html".format(*sorted(map(slug, (first, second))))


def table_key(table: PairTable) -> str:
    return "--".join(map(slug, (table.name, *table.packages)))


def table_data(table: PairTable, suffix: str) -> str:
    return f"tables/{table_key(table)}.{suffix}"


def is_web_address(text: str | None) -> bool:
    return bool(re.fullmatch(r"https?://[^\s<>\"]+", text or ""))
