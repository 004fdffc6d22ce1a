"""Results as JSON lines: a heading, one record to a line, and a closing line that vouches for the rest."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from packaging.version import Version
from pydantic import ValidationError

from triage.model.commands import check_names, check_set, check_table, with_built_commands
from triage.model.errors import BadInput
from triage.model.finding import Finding, adapter, plain
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Observation, ProbeKey, Raised
from triage.model.pair_table import PairTable
from triage.model.stack import StackSet
from triage.model.text import open_bytes
from triage.store.database import Database
from triage.store.findings import insert_finding
from triage.store.observations import insert_observations, load_readings, plain_readings
from triage.store.pair_tables import merge_table
from triage.store.sets import merge_set

_FORMAT = 4
_BATCH = 500


class Counts(NamedTuple):
    observations: int
    findings: int
    tables: int = 0
    sets: int = 0

    def __str__(self) -> str:
        tables = f", with {self.tables:,} tables" * bool(self.tables)
        tables += f", and {self.sets:,} sets" * bool(self.sets)
        return f"{self.observations:,} observations and {self.findings:,} findings{tables}"


def _canonical(record: object) -> bytes:
    return json.dumps(record, sort_keys=True).encode() + b"\n"


def write_export(
    stream: IO[bytes],
    runs: Iterable[Observation],
    findings: Iterable[Finding],
    tables: Iterable[PairTable],
    sets: Iterable[StackSet] = (),
) -> Counts:
    checksum = hashlib.sha256()

    def write(kind: str, records: Iterable[object]) -> int:
        number = 0
        for number, record in enumerate(records, start=1):  # noqa: B007
            line = _canonical({kind: record})
            checksum.update(line)
            stream.write(line)
        return number

    stream.write(_canonical({"version-triage-export": _FORMAT}))
    counts = Counts(
        write("observation", map(_record, runs)),
        write("finding", map(plain, findings)),
        write("table", map(plain, tables)),
        write("set", map(plain, sets)),
    )
    stream.write(_canonical({"end": checksum.hexdigest()}))
    return counts


def import_results(database: Database, files: Sequence[Path]) -> Counts:
    """In one transaction: if any file is damaged, nothing is added."""
    observations = findings = tables = sets = 0
    with database.writing() as connection:
        for path in files:
            records = _read(path)
            while batch := list(islice(records, _BATCH)):
                observations += insert_observations(
                    connection, [each for each in batch if isinstance(each, Observation)]
                )
                findings += sum(
                    insert_finding(connection, each) for each in batch if isinstance(each, Finding)
                )
                tables += sum(merge_table(connection, each) for each in batch if isinstance(each, PairTable))
                sets += sum(merge_set(connection, each) for each in batch if isinstance(each, StackSet))
    return Counts(observations, findings, tables, sets)


def _record(observation: Observation) -> dict[str, Any]:
    lock = observation.key.lock
    record = {name: value for name, value in vars(observation).items() if name != "key"} | vars(
        observation.key
    )
    return record | {
        "lock": {
            "python": str(lock.python.version),
            "packages": lock.packages,
            "local_builds": lock.local_builds,
        },
        "observed_at": observation.observed_at.isoformat(),
        "errors": [plain(error) for error in observation.errors],
        "readings": plain_readings(observation.readings),
    }


def _observation(record: dict[str, Any]) -> Observation:
    fields, texts = dict(record), adapter(dict[str, str]).validate_python
    stored = fields.pop("lock")
    lock = Lock(
        Interpreter(Version(stored["python"]), ""), texts(stored["packages"]), texts(stored["local_builds"])
    )
    key = ProbeKey(
        lock=lock, **texts({name: fields.pop(name) for name in ("code", "platform", "device", "workaround")})
    )
    observation = Observation(key, **fields)
    return replace(
        observation,
        observed_at=datetime.fromisoformat(fields["observed_at"]),
        errors=adapter(tuple[Raised, ...]).validate_python(observation.errors),
        readings=load_readings(fields.get("readings")),
    )


def _checked(kind: str, value: Any) -> Observation | Finding | PairTable | StackSet:
    """The checksum shows that the file is whole, and not who wrote it. So no command is taken from it."""
    if kind == "observation":
        return _observation(value)
    if kind == "table":
        table: PairTable = adapter(PairTable).validate_python(value)
        check_table(table)
        return table
    if kind == "set":
        found: StackSet = adapter(StackSet).validate_python(value)
        check_set(found)
        return found
    finding: Finding = adapter(Finding).validate_python(value)
    check_names(finding)
    return with_built_commands(finding)


def _read(path: Path) -> Iterator[Observation | Finding | PairTable | StackSet]:
    checksum, stage, number = hashlib.sha256(), "heading", 0

    def damaged(cause: str) -> BadInput:
        return BadInput(f"{path}:{max(number, 1)}: {cause}. Nothing was imported.")

    file = open_bytes(path)
    # Streamed, since an export may be too large to hold. A Windows shell saves it as UTF-16.
    with io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace") as lines:
        for number, line in enumerate(lines, start=1):  # noqa: B007
            if not line.strip():
                continue
            try:
                ((kind, value),) = (record := json.loads(line)).items()
                if stage == "heading":
                    if kind != "version-triage-export":
                        raise damaged("not a file that `triage export` wrote")
                    if value not in range(1, _FORMAT + 1):
                        raise damaged(
                            f"its format {value} is newer than this release's {_FORMAT}; upgrade version-triage"
                        )
                    checksum, stage = hashlib.sha256(), "records"
                elif kind == "end":
                    if value != checksum.hexdigest():
                        raise damaged(
                            "the lines above do not match this checksum, so some were changed or lost"
                        )
                    stage = "heading"  # Exports can be joined with cat.
                else:
                    checksum.update(_canonical(record))
                    yield _checked(kind, value)
            except ValidationError as error:
                raise damaged(
                    f"a damaged record ({error.errors()[0]['loc']}: {error.errors()[0]['msg']})"
                ) from error
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise damaged(f"a damaged record ({type(error).__name__}: {error})") from error
    if stage != "heading" or not number:
        raise damaged("the file ends too soon")
