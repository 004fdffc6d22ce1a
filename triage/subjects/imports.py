"""An environment for code that has none, from what it imports."""

from itertools import islice
from pathlib import Path

from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, Package
from triage.model.implied import implied_needs
from triage.model.names import distribution, is_popular
from triage.names.files import Folder
from triage.subjects.stand_ins import imported_by
from triage.subjects.surroundings import own_files

_MOST_FILES = 2000


def guessed_from_imports(wanted: Wanted, start: Path) -> Environment:
    """Only widely used packages, since a stranger may have published any other name."""
    files = [each for each in islice(own_files(start), _MOST_FILES) if each.suffix == ".py"]
    own = {distribution(name) for each in files for name in (each.stem, each.parent.name)} - {
        distribution(start.name)
    }
    texts = {each: Folder(each.parent, ()).text(each.name) or "" for each in files}
    # A script needs what it imports, and what the user's modules that it imports do. Tests may need anything.
    reached = [
        text for path, text in texts.items() if wanted.tests or distribution(path.stem) in wanted.packages
    ]
    imported = {*wanted.packages, *(name for text in reached for name in imported_by(text))} - own
    names = [*sorted(filter(is_popular, imported)), *implied_needs(imported, "\n".join(texts.values()))]
    return Environment(tuple(map(Package, dict.fromkeys(names))))
