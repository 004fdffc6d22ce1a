"""Packages' names, cut into pieces of which a look-up loads a few."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from triage.model.lifetimes import BORROWED, HAVING, LACKING, NO, YES, Kind, Lifetimes, stretches
from triage.names.errors import OLDEST_IN_USE, wordings
from triage.render.site import addresses

Record = dict[str, Any]
"""One package's lifetimes for one holder, by kind and member."""

_PIECE, _MOST_PIECES, _CHUNK = 5_000, 4096, 100_000
# A holder with more members than this has them in several parts.
_PART = 100
_KINDS: tuple[Kind, ...] = ("module", "name", "keyword", "attribute")
_PRIVATE = re.compile(r"(^|\.)_")


def pieces(packages: Iterable[Lifetimes]) -> Iterator[tuple[str, object]]:
    """Each file's path and data."""
    records: defaultdict[str, dict[str, Record]] = defaultdict(dict)
    tops: dict[str, str] = {}
    for known in packages:
        for key, record in _records(known):
            records[key][known.package] = record
        tops |= dict.fromkeys(known.tops, known.package)
        going = {"went": list(_chunks(known, HAVING, NO)), "came": list(_chunks(known, NO, HAVING))}
        for way, chunks in going.items():
            for number, (_, chunk) in enumerate(chunks):
                yield addresses.names_data(f"{known.package}--{way}-{number}"), chunk
        ends = {way: [end for end, _ in chunks] for way, chunks in going.items()}
        yield addresses.names_data(known.package), {"releases": known.releases, **ends}
    count = min(len(json.dumps(records)) // _PIECE + 1, _MOST_PIECES)
    shards: list[dict[str, object]] = [{} for _ in range(count)]
    for key in sorted(records):
        shards[_hashed(key) % count][key] = records[key]
    yield from ((addresses.names_data(f"-{number}"), shard) for number, shard in enumerate(shards))
    letters = {"having": HAVING, "lacking": LACKING, "oldestInUse": OLDEST_IN_USE.days}
    yield addresses.names_data("-index"), {"count": count, "tops": tops, "wordings": wordings(), **letters}


def _hashed(text: str) -> int:
    return zlib.crc32(text.encode())


def _records(known: Lifetimes) -> Iterator[tuple[str, Record]]:
    tables, successors = known.tables, defaultdict[str, Record](dict)
    for dotted, names in tables["successor"].items():
        holder, _, member = dotted.rpartition(".")
        successors[holder][member] = names
    for holder in sorted({each for kind in (*_KINDS, "base") for each in tables[kind]}):
        members: Record = {kind: found for kind in _KINDS if (found := tables[kind].get(holder))}
        members |= {"successor": successors[holder]} if holder in successors else {}
        head: Record = {"base": tables["base"][holder]} if holder in tables["base"] else {}
        if (count := sum(map(len, members.values())) // _PART + 1) == 1:
            yield holder, head | members
            continue
        yield holder, head | {"parts": count}
        parts: list[Record] = [defaultdict(dict) for _ in range(count)]
        for kind, found in members.items():
            for member, value in found.items():
                parts[_hashed(member) % count][kind][member] = value
        yield from ((f"{holder} {number}", part) for number, part in enumerate(parts))


def _chunks(known: Lifetimes, before: str, after: str) -> Iterator[tuple[int, list[Sequence[str]]]]:
    """The public names that change in this way, in the order of the releases, each chunk with its last position."""
    changing = defaultdict(list)
    for kind in _KINDS[:3]:
        for holder, member, lifetime in known.entries(kind):
            if (
                NO in lifetime
                and YES in lifetime
                and not _PRIVATE.search(dotted := f"{holder}.{member}".lstrip("."))
            ):
                definite = (each for each in stretches(lifetime) if each[1] in HAVING + NO)
                for (_, old), (position, new) in pairwise(definite):
                    if old in before and new in after and (BORROWED not in (old, new) or after == NO):
                        now = known.tables["successor"].get(dotted, {}).get(str(position), "")
                        changing[position].append((kind[0], dotted, lifetime, *filter(None, [now])))
    chunk, size = list[Sequence[str]](), 0
    for position in (positions := sorted(changing)):
        chunk += sorted(changing[position])
        size += len(json.dumps(changing[position]))
        if position == positions[-1] or size > _CHUNK:
            yield position, chunk
            chunk, size = [], 0
