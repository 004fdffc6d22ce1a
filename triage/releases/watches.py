"""The code that a failure points at, and its fingerprint in any release."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from triage.model.clue import ABSENT
from triage.model.observation import Raised
from triage.releases.outline import Outline, squeeze

_MOST_FRAMES = 5
_MOST_EXECUTED_FILES = 16
_MOST_DEFINERS = 3
_QUOTED = re.compile(r"""['"`]([A-Za-z_][\w.]*)['"`]""")
_CALLED = re.compile(r"([A-Za-z_][\w.]*)\(")
_CLASS_NAME = re.compile(r"\b[A-Z]\w*[a-z]\w*[A-Z]\w*")


class Watch(NamedTuple):
    kind: Literal["text", "signature", "definition", "mentions", "file"]
    file: str
    subject: str
    """The squeezed text, the definition's name, or the name that is mentioned."""
    weight: float
    place: str = ""
    """The definition to show when it changes."""

    def fingerprint(self, outline: Outline | None, version: str) -> str:
        if self.kind == "text":
            return "present" if outline and self.subject in outline.code else ABSENT
        if outline is None:
            return ABSENT
        if self.kind == "file":
            code = outline.code.replace(f'"{version}"', "")
        else:
            code = ";".join(outline.squeezed(part) for part in self.parts(outline))
        return hashlib.sha256(code.encode()).hexdigest()[:8] if code or self.kind == "file" else ABSENT

    def parts(self, outline: Outline) -> list[range]:
        """The statements that it covers."""
        if self.kind == "mentions":
            name = re.compile(rf"\b{re.escape(self.subject)}\b")
            numbered = enumerate(outline.statements)
            return [
                range(n, n + 1)
                for n, each in numbered
                if self.subject in each.text and name.search(each.text)
            ]
        statements = outline.find(self.place) if self.place else range(len(outline.statements))
        return [statements[:1] if self.kind == "signature" else statements]


def choose_watches(
    error: Raised,
    executed: Sequence[tuple[str, int]],
    hints: Collection[str],
    files: Collection[str],
    text: Callable[[str], str],
    outline: Callable[[str], Outline],
) -> list[Watch]:
    """What to watch in one package, given its `files` in the release that failed."""
    names = list(dict.fromkeys(_QUOTED.findall(error.message)))[:4]
    watches = [
        *_from_frames(error, names, files, outline),
        *_from_message(error, names, files, text, outline),
        *_from_execution([entry for entry in executed if entry[0] in files], hints, outline),
    ]
    watched = list(dict.fromkeys(watch.file for watch in watches))
    # With nothing better to go by, a small package is watched whole and a large one at its top.
    watched = watched or sorted(files, key=lambda file: (file.count("/"), "__init__" not in file, file))[:4]
    watches += [Watch("file", file, "", 1 / len(watched)) for file in watched]
    return list({watch[:3]: watch for watch in sorted(watches, key=lambda watch: watch.weight)}.values())[
        ::-1
    ]


def _from_frames(
    error: Raised, names: Sequence[str], files: Collection[str], outline: Callable[[str], Outline]
) -> Iterator[Watch]:
    frames = [frame for frame in reversed(error.frames) if frame.file in files]
    for depth, frame in enumerate(frames[:_MOST_FRAMES]):
        code, weight = outline(frame.file), 8 / 3**depth
        if not code.statements:
            continue
        position, place = code.statement_at(frame.line), code.definition_at(frame.line) or ""
        statement = code.squeezed(range(position, position + 1))
        yield Watch("text", frame.file, statement, weight, place)
        if place:
            yield Watch("definition", frame.file, place, max(weight / 2, 0.5), place)
        for name in names if depth == 0 else ():
            # The expression outlives its statement: `a.b[0].name` is as broken inside any other line.
            for found in re.finditer(
                rf"(\w+(\[[^\[\]]*\])?\.){{1,2}}{re.escape(name)}\b", code.statements[position].text
            ):
                yield Watch("text", frame.file, squeeze(found[0]).removeprefix("self."), weight, place)
            if name in statement:
                yield Watch("mentions", frame.file, name, weight / 2)


def _from_message(
    error: Raised,
    names: Sequence[str],
    files: Collection[str],
    text: Callable[[str], str],
    outline: Callable[[str], Outline],
) -> Iterator[Watch]:
    called = _CALLED.findall(error.message)[:2]
    if called and "." not in called[0] and error.frames:
        # Before Python 3.10 the message names no class. The failing line usually does.
        called += [
            f"{name.rpartition('.')[2]}.{called[0]}" for name in _CALLED.findall(error.frames[-1].source)
        ]
    classes = _CLASS_NAME.findall(error.message)[:3]
    for subject in dict.fromkeys([*called, *classes, *(name for name in names if "." not in name)]):
        definer = re.compile(
            rf"^(?:async def|def|class) {re.escape(subject.partition('.')[0])}\b", re.MULTILINE
        )
        defining = [
            file for file in files if subject.partition(".")[0] in text(file) and definer.search(text(file))
        ]
        for file in defining[:_MOST_DEFINERS]:
            if subject in called and outline(file).find(subject):
                yield Watch("signature", file, subject, 8, subject)
            elif outline(file).find(subject):
                yield Watch("definition", file, subject, 2, subject)


def _from_execution(
    executed: Sequence[tuple[str, int]], hints: Collection[str], outline: Callable[[str], Outline]
) -> Iterator[Watch]:
    busiest = dict(Counter(file for file, _ in executed).most_common(_MOST_EXECUTED_FILES))
    places = {(file, outline(file).definition_at(line)) for file, line in executed if file in busiest}
    used = {}
    for file, place in sorted((file, place) for file, place in places if place):
        statements = outline(file).find(place)
        # A class body runs on import, and its changes are those of its methods.
        if not outline(file).statements[statements.start].text.startswith("class"):
            used[file, place] = words_in("\n".join(outline(file).source_of(statements))).intersection(hints)
    # A function that handles what the script passes is likelier, and more so if few others do.
    spread = Counter(word for words in used.values() for word in words)
    scores = {key: 0.1 + sum(1 / spread[word] for word in words) for key, words in used.items()}
    for (file, place), score in scores.items():
        yield Watch("definition", file, place, min(8 * score / sum(scores.values()), 4), place)


def words_in(code: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w{2,}", code))


def hints_for(error: Raised, script: str) -> list[str]:
    """The names in the message or, without any, the keywords and attributes that the script uses."""
    in_library = any(not frame.is_own for frame in error.frames)
    used = re.findall(r"(?<=\.)[a-z]\w{2,}|\b[a-z]\w{2,}(?==[^=])", script)
    return sorted(set((_QUOTED.findall(error.message) if in_library else []) or used))
