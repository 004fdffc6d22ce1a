"""conda's environment.yml, and the addresses that `conda list --explicit` prints."""

import re
from dataclasses import replace

import yaml

from triage.intake.environments import conda_specs
from triage.intake.environments.file import File
from triage.intake.environments.requirements import RequirementsReader
from triage.model.environment import Environment, Package
from triage.model.errors import BadInput
from triage.model.pins import PYTHON

_ARCHIVE = re.compile(r"^(\S+)/[\w-]+/([^/\s]+)-([^-/\s]+)-([^-/\s]+)\.(?:conda|tar\.bz2)\b", re.MULTILINE)


def read(file: File) -> Environment:
    reader, listed = RequirementsReader(), list[Package]()
    for channel, name, version, build in _ARCHIVE.findall(file.text):
        listed += conda_specs.packages(f"{name}={version}={build}", [channel])
    try:
        # This loader builds only text, so `3.10` is not taken for the number 3.1.
        data = {} if listed else yaml.load(file.text, yaml.BaseLoader)
        for entry in data.get("dependencies") or ():
            if isinstance(entry, dict):
                reader.add_file(
                    replace(file, text="\n".join(entry.get("pip") or ()), origin=f"{file.origin}, pip")
                )
            else:
                listed += conda_specs.packages(entry, data.get("channels") or ())
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{file.origin}: not an environment.yml: {' '.join(str(error).split())}.") from error
    # pip comes second, and replaces what conda installed unless that is good enough.
    replaced = {each.name for each in reader.entries if each.version or not each.is_on_an_index}
    reader.entries[:0] = [each for each in listed if each.name not in replaced]
    pythons = next((each.specifier for each in listed if each.name == PYTHON and not each.version), "")
    return replace(reader.environment(), requires_python=pythons)
