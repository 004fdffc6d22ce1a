"""A command as a subject. A script with no header is the command that runs it."""

import os
import re
import shlex
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path

from packaging.utils import canonicalize_name

from triage.envs.guests import folders_on_path
from triage.intake.environments.wanted import Wanted
from triage.model.companions import find_companions, named_above
from triage.model.environment import Environment, Package
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.header import TriageTable
from triage.model.subject import Command, Subject
from triage.model.text import read_text
from triage.subjects.environment import find_environment, implied_by, python_for
from triage.subjects.imports import guessed_from_imports
from triage.subjects.installed import FoundEnvironment
from triage.subjects.project import Project, find_project, last_commit, repository_of
from triage.subjects.protocol import Machine, Typed
from triage.subjects.settling import Additions, Settler
from triage.subjects.snapshot import MODEST, Snapshots
from triage.subjects.sources import find_sources
from triage.subjects.stand_ins import imported_by
from triage.subjects.wrappers import unwrap

# The first run of a whole suite may be long. Later probes get a limit from its time.
_FIRST_TIME_LIMIT = 3600


def as_script(typed: Typed, machine: Machine) -> Subject | None:
    path = Path(typed.words[0])
    if path.suffix.lower() != ".py" or not path.is_file():
        return None
    source = read_text(path)
    # Python itself reads neither UTF-16 nor a Windows code page that the file does not declare.
    replaced = {} if _python_reads(path) else {path.resolve(): source}
    subject = among_user_files(
        typed, machine, ["python", *typed.words], path.stem, script=path.resolve(), replaced=replaced
    )
    return replace(subject, options=subject.options.model_copy(update={"title": shlex.join(typed.words)}))


def as_command(typed: Typed, machine: Machine) -> Subject | None:
    words = list(typed.words)
    if not (typed.after_dashes or words[1:]):
        return None
    if len(words) == 1 and " " in words[0] and not Path(words[0]).exists():
        raise BadInput(f"The command is one quoted word. Leave out the quotes: triage bisect -- {words[0]}")
    inner = unwrap(words, Path.cwd().resolve(), typed.env)
    words, typed = list(inner.words), replace(typed, env=inner.env, python=typed.python or inner.python)
    if implied := implied_by(words):
        typed, words[0] = replace(typed, env=typed.env or implied), Path(words[0]).name
    if re.fullmatch(r"python[\d.]*", Path(words[0]).name):
        words[0] = "python"
    is_script = words[0] == "python" and words[1:] and words[1].endswith(".py")
    script = (inner.start / words[1]).resolve() if is_script and (inner.start / words[1]).is_file() else None
    name = Command.name_of(words) if not script else script.stem
    subject = among_user_files(
        typed,
        machine,
        words,
        name,
        script=script,
        start=inner.start,
        additions=Additions(
            Environment(tuple(map(Package.asked_by, inner.requirements)), origin="the command")
        ),
    )
    return replace(subject, variables={**subject.variables, **inner.variables})


def among_user_files(
    typed: Typed,
    machine: Machine,
    arguments: Sequence[str],
    name: str,
    *,
    script: Path | None = None,
    replaced: Mapping[Path, str] = {},
    start: Path | None = None,
    additions: Additions = Additions(),  # noqa: B008
) -> Subject:
    """The subject that runs these arguments in a copy of the user's files, in the user's environment."""
    here = Path.cwd().resolve()
    start, snapshots = start or here, machine.snapshots
    project = (find_project(script.parent) if script else None) or find_project(start)
    wanted = _wanted_by(arguments, script, replaced)
    found = find_environment(typed.env, project, here, wanted) or _no_environment(
        typed, additions, wanted, start
    )
    machine.progress.note(
        f"Taking the packages from {found.origin}{'' if typed.env else ' (--env chooses another environment)'}."
    )
    stated = found.stated.plus(additions.stated).on(typed.python or python_for(found.stated, project))
    projects = [*([project] if project else []), *(Project(folder) for _, folder in stated.folders)]
    named = [path for word in arguments if (path := _path_in(word, start))]
    roots = roots_around(start, projects, snapshots, named, script)
    reached = {folder.resolve() for info in found.metadata.values() for folder in folders_on_path(info)}
    if not typed.sandbox:
        code = (replaced.get(script) or read_text(script)) if script else ""
        reached |= {path for path in named_above(start, code, arguments) if snapshots.fits(path, MODEST)}
    for path in sorted(reached):
        if not any(map(path.is_relative_to, roots)):
            roots.append(path)
    snapshot = snapshots.take(roots, start, replaced)

    def in_copy(word: str) -> str:
        """A full path into the user's files would lead out of the copy."""
        option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        path = Path(os.path.realpath(value.partition("::")[0])) if value.startswith("/") else None
        is_copied = path and any(map(path.is_relative_to, [*snapshot.roots, *replaced]))
        return (
            f"{option}{equals}./{os.path.relpath(path, start)}{''.join(value.partition('::')[1:])}"
            if path and is_copied
            else word
        )

    command = Command(
        tuple(map(in_copy, arguments)),
        snapshot.copy,
        snapshot.digest,
        snapshot.relative(start),
        found.origin,
        os.path.relpath(script, start) if script else None,
    )
    with machine.progress.working(f"{name}: reading {found.origin}"):
        own = find_sources(stated, project, machine, sandboxed=typed.sandbox)
        index = machine.index_for(own, sandboxed=typed.sandbox)
        settler = Settler(
            found, project, wanted, snapshot, command, index, machine, not typed.sandbox, typed.may_be_broken
        )
        command, needs = settler.settle(typed.python, additions)
    search_path = os.pathsep.join(
        map(in_copy, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    )
    words = (
        *(("--env", str(typed.env)) if typed.env else ()),
        *(("--python", typed.python) if typed.python else ()),
    )
    return Subject(
        re.sub(r"[^\w.-]", "_", name),
        command,
        replace(needs, sources=own),
        (*words, *(["--"] if typed.after_dashes or typed.words[1:] else []), *typed.words),
        digest(start, command.arguments),
        TriageTable.model_construct(set(), title=shlex.join(typed.words), timeout=_FIRST_TIME_LIMIT),
        variables={"PYTHONPATH": search_path} if search_path else {},
        notes=tuple(settler.notes),
        last_commit=last_commit(start),
        start=start,
    )


def roots_around(
    start: Path,
    projects: Iterable[Project],
    snapshots: Snapshots,
    named: Sequence[Path] = (),
    script: Path | None = None,
) -> list[Path]:
    """The files and folders to copy. Of a crowded home or temporary folder, only what is named."""
    shared = {Path.home().resolve(), Path(tempfile.gettempdir()).resolve(), Path("/"), Path("/tmp").resolve()}
    own = {each.folder for project in projects for each in project.with_neighbours()}
    own |= {start, *([script.parent] if script else [])}
    roots = {folder for folder in own if folder not in shared or snapshots.fits(folder, MODEST)}
    if roots != own:
        roots |= {path for path in named if any(map(path.is_relative_to, own - roots)) and path not in shared}
    if script and script.is_file() and script.parent not in roots:
        roots |= {
            script,
            *(
                Path(os.path.normpath(script.parent / name))
                for name in find_companions(script, read_text(script)).files
            ),
        }
    # Tests in one corner of a repository may read data from another.
    if (
        (repository := repository_of(start))
        and repository not in roots
        and snapshots.fits(repository, MODEST)
    ):
        roots.add(repository)
    return sorted(roots)


def _wanted_by(arguments: Sequence[str], script: Path | None, replaced: Mapping[Path, str]) -> Wanted:
    if not script:
        return Wanted(tests=True, packages=frozenset([canonicalize_name(Command.name_of(arguments))]))
    return Wanted(packages=frozenset(imported_by(replaced.get(script) or read_text(script))))


def _path_in(word: str, start: Path) -> Path | None:
    path = start / (word.partition("=")[2] if word.startswith("-") else word).partition("::")[0]
    return path.resolve() if path != start and os.path.lexists(path) else None


def _no_environment(typed: Typed, additions: Additions, wanted: Wanted, start: Path) -> FoundEnvironment:
    if typed.may_be_broken:
        return FoundEnvironment(guessed_from_imports(wanted, start)).called("what it imports, resolved now")
    if additions.stated.entries:
        return FoundEnvironment(Environment(origin=f"what {additions.stated.origin} installs, resolved now"))
    words = shlex.join([*["--"] * typed.after_dashes, *typed.words])
    raise BadInput(
        "No environment was found: there is no .venv, none is active, "
        "and there is no lock file, no list of requirements and no declared dependency. "
        f"Name a virtualenv, a Python or the output of pip freeze: triage bisect --env PATH {words}"
    )


def _python_reads(script: Path) -> bool:
    try:
        return "\0" not in decode_source(script.read_bytes())
    except (SyntaxError, UnicodeError):
        return False
