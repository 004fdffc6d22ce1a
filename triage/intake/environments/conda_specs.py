"""conda's way of asking for a package, in pip's terms. `flask=2.2` is any 2.2.*, and `flask==2.2` is exact."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from triage.model.environment import FromConda, Package, as_version
from triage.model.names import distribution, is_machine_part
from triage.model.pins import PYTHON

_CLAUSE = r"[=<>!~]* *[\w.+!*]+"
_SPEC = re.compile(
    rf"(?:(?P<channel>\S+)::)?(?P<name>[\w.-]++) *(?P<version>{_CLAUSE}(?: *[,|] *{_CLAUSE})*+)?"
    r"(?:[= ]+(?P<build>[\w.*+]+))? *(?:\[(?P<fields>.*)\])?"
)
_PUBLIC_CHANNELS = {
    *("", "defaults", "nodefaults", "main", "free", "anaconda", "conda-forge", "bioconda", "pypi"),
    *("pytorch", "pytorch-nightly", "nvidia", "huggingface", "rapidsai", "intel", "fastai", "pyg"),
}


def packages(spec: str, channels: Iterable[str] = ()) -> list[Package]:
    """One, or none where it is no Python package. Raises ValueError where it is no spec."""
    if not (parts := _SPEC.fullmatch(spec.strip())):
        raise ValueError(f"{spec!r} is not a package such as flask=2.2")
    fields = dict(
        re.findall(r"""(\w+) *= *["']?([^"']*?)["']? *(?:,(?= *\w+ *=)|$)""", parts["fields"] or "")
    )
    name, build = distribution(parts["name"]), fields.get("build", parts["build"])
    if name != PYTHON and not _is_python_package(parts["name"], build):
        return []
    stated: str = fields.get("version") or parts["version"] or ""
    specifier = _specifier(stated.replace(" ", ""), is_built=bool(build))
    # For Python the minor version is enough.
    number = specifier.removeprefix("==").removesuffix(
        ".*" if name == PYTHON and specifier.count(".") > 1 else ""
    )
    exact = number if as_version(number) else None
    if build in ("pypi_0", "<pip>"):
        return [Package(name, exact, specifier=specifier)]
    is_private = not all(map(_is_public, [parts["channel"]] if parts["channel"] else channels))
    return [Package(name, exact, source=FromConda(is_private), specifier=specifier)]


def _is_python_package(name: str, build: str | None) -> bool:
    is_for_python = not build or "*" in build or "py" in build or "pip" in build
    return is_for_python and name[0].isalnum() and not is_machine_part(distribution(name))


def _is_public(channel: str) -> bool:
    host, path = urlsplit(channel).hostname, urlsplit(channel).path.strip("/")
    is_anacondas = not host or host.split(".")[-2:-1] == ["anaconda"]
    return is_anacondas and path.removeprefix("pkgs/").partition("/")[0].lower() in _PUBLIC_CHANNELS


def _specifier(version: str, *, is_built: bool) -> str:
    """Empty for what pip cannot say, such as `1.2|1.4`."""
    if plain := re.fullmatch(r"(={0,2})(\d[\w.+!]*?)(\.?\*)?", version):
        sign, number, star = plain.groups()
        # With three parts, only a later build of the same release would match as well.
        is_fuzzy = star or (sign == "=" and not is_built and number.count(".") < 2)
        version = f"=={number}{'.*' if is_fuzzy else ''}"
    try:
        return str(SpecifierSet(re.sub(r"([<>]=?[\d.]*\d)\.?\*", r"\1", version)))
    except InvalidSpecifier:
        return ""
