"""What a notebook's `pip install` and `conda install` lines ask for."""

import re
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from triage.intake.environments import conda_specs
from triage.intake.environments.file import File
from triage.intake.environments.pip_arguments import Installer, parse_arguments
from triage.intake.environments.requirements import RequirementsReader, parse_editable, parse_package
from triage.model.environment import Environment, Package
from triage.model.errors import BadInput, without_credentials
from triage.model.pins import PYTHON

_INSTALLER = re.compile(
    r"\s*(?:sudo +)?(?:\w+=\S* +)*(?:(?:\S*python\S*|\S*sys\.executable\S*) +-m +)?"
    r"(?:\S*/)?(?P<name>uv +pip|pip[\d.]*|conda|(?:micro)?mamba) +(?P<arguments>.*)",
    re.DOTALL,
)
# The shell's own part of the line. `lib>=1` and `lib>1` are requirements, though the shell would not think so.
_AFTER_THE_COMMAND = re.compile(r"\s(?:\d?>>?|&>|\|\|?|#)\s*(?![=\d])|\s\d>&\d")


def is_installer(command: str) -> bool:
    return bool(_INSTALLER.fullmatch(command))


@dataclass
class PipLines:
    folder: Path
    upgraded: set[str] = field(default_factory=set)
    _reader: RequirementsReader = field(default_factory=RequirementsReader)

    def environment(self) -> Environment:
        return replace(self._reader.environment(), origin="the notebook")

    def add(self, command: str, place: str) -> None:
        """`command` is one for which `is_installer` holds. Any but `install` is passed over."""
        found = _INSTALLER.fullmatch(command)
        assert found
        name = found["name"]
        installer: Installer = "uv" if name.startswith("uv") else "pip" if name.startswith("pip") else "conda"
        earlier, self._reader.entries = self._reader.entries, []
        try:
            words = shlex.split(_AFTER_THE_COMMAND.split(f"{found['arguments']} ")[0])
            if "install" in words:
                words.remove("install")
                self._install(words, installer, place)
        except ValueError as error:
            raise BadInput(
                f"{place}: {without_credentials(str(error))}. Correct the {installer} line, and ask again."
            ) from error
        # As with pip, a later line replaces what an earlier one installed.
        replaced = {
            each.name for each in self._reader.entries if each.name and (each.specifier or each.address)
        }
        self._reader.entries[:0] = [each for each in earlier if each.name not in replaced]

    def _install(self, words: list[str], installer: Installer, place: str) -> None:
        arguments, reader, here = (
            parse_arguments(words, installer),
            self._reader,
            File("", place, self.folder),
        )
        if installer == "conda":
            listed = [file.text if (file := here.beside(name)) else "" for name in arguments.files]
            specs = [*arguments.words, *re.findall(r"^\w.*", "\n".join(listed), re.MULTILINE)]
            found = [each for spec in specs for each in conda_specs.packages(spec, arguments.channels)]
            reader.entries += [each for each in found if each.name != PYTHON]
            return
        reader.add_options(arguments, here, place)
        reader.entries += [_package(word, here) for word in arguments.words]
        reader.entries += [parse_editable(word, here) for word in arguments.editables]
        if arguments.upgrade:
            self.upgraded.update(each.name for each in reader.entries)


def _package(word: str, here: File) -> Package:
    try:
        return parse_package(word, here)
    except ValueError as error:
        raise ValueError(f"{word!r} is not a requirement such as click==8.2.1") from error
