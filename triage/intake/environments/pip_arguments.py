"""The arguments of `pip install`, `uv pip install` and `conda install`.

A line of a requirements file is written in pip's options too. Every option is listed, since the value
of one that is not known would be taken for a package, and installed.
"""

import argparse
from collections.abc import Sequence
from functools import cache
from typing import Literal, NoReturn

Installer = Literal["pip", "uv", "conda"]

_COLLECTED = {
    "files": "-r --requirement --requirements",
    "constraints": "-c --constraint --constraints",
    "editables": "-e --editable",
    "index_urls": "-i --index-url --pypi-url --default-index",
    "extra_index_urls": "--extra-index-url",
    "find_links": "-f --find-links",
}
_SHARED_VALUES = """
    -t --target --prefix --python --python-version --no-binary --only-binary -C --config-settings --group --cert
    --cache-dir --keyring-provider --refresh-package --build-constraint --trusted-host
"""
_SHARED_FLAGS = """
    --no-deps --dry-run --user --force-reinstall --no-build-isolation --break-system-packages --require-hashes
    --no-require-hashes --compile --no-compile --pre --no-cache-dir --disable-pip-version-check --no-color
    --isolated -q --quiet -v --verbose -h --help
"""
_VALUES = {
    "pip": f"""{_SHARED_VALUES}
        --requirements-from-script --platform --implementation --abi --root --src --upgrade-strategy --progress-bar
        --root-user-action --report --all-releases --only-final --uploaded-prior-to --log --proxy --retries
        --timeout --default-timeout --exists-action --client-cert --use-feature --use-deprecated --resume-retries
        --hash --install-option --global-option -b --build --allow-external --allow-unverified
    """,
    "uv": f"""{_SHARED_VALUES}
        --no-editable-package --overrides --override --excludes -b --build-constraints --extra --python-platform
        --output-format --index-strategy -P --upgrade-package --upgrade-group --resolution --prerelease
        --prerelease-package --fork-strategy --exclude-newer --exclude-newer-package --no-sources-package
        --reinstall-package --link-mode --config-setting --config-settings-package --no-build-isolation-package -p
        --color --allow-insecure-host --directory --project --config-file
    """,
    "conda": """
        -n --name -p --prefix --revision --repodata-fn --experimental --solver --shortcuts-only --console --format
        --environment-specifier --env-spec -r --root-prefix
    """,
}
_FLAGS = {
    "pip": f"""{_SHARED_FLAGS}
        --no-dependencies --only-deps -I --ignore-installed --ignore-requires-python --check-build-dependencies
        --no-warn-script-location --no-warn-conflicts --no-clean --prefer-binary --debug --require-virtualenv
        --no-input --no-proxy-env --use-pep517 --no-use-pep517 --no-python-version-warning --no-user
        --allow-all-external --use-wheel --no-use-wheel -Z --always-unzip
    """,
    "uv": f"""{_SHARED_FLAGS}
        --no-editable --all-extras --no-verify-hashes --require-build-hashes --system --no-break-system-packages
        --no-build --exact --strict --check --no-sources --reinstall --compile-bytecode -n --no-cache --refresh
        --managed-python --no-managed-python --no-python-downloads --system-certs --native-tls --offline
        --no-progress --no-config
    """,
    "conda": """
        -y --yes -q --quiet -v --verbose -d --dry-run -k --insecure -S --satisfied-skip-solve -C --use-index-cache -O
        --override-channels --override-frozen --dev --use-local --no-lock --strict-channel-priority
        --no-channel-priority --no-deps --only-deps --no-pin --force-reinstall --force --freeze-installed
        --no-update-deps --update-deps --update-all --all --update-specs --copy --no-shortcuts --clobber --offline
        --json --download-only --show-channel-urls -m --mkdir --no-banner -h --help
    """,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def parse_arguments(words: Sequence[str], installer: Installer = "pip") -> argparse.Namespace:
    """Raises ValueError where the installer would refuse them."""
    return _parser(installer).parse_intermixed_args(words)


@cache
def _parser(installer: Installer) -> _Parser:
    parser = _Parser(add_help=False, usage="")
    collected = {"channels": "-c --channel", "files": "-f --file"} if installer == "conda" else _COLLECTED
    if installer == "uv":
        collected = collected | {"first_indexes": "--index", "torch_backends": "--torch-backend"}
    parser.set_defaults(first_indexes=[], torch_backends=[], upgrade=False)
    for name, spellings in collected.items():
        parser.add_argument(*spellings.split(), dest=name, action="append", default=[])
    if installer != "conda":
        parser.add_argument("-U", "--upgrade", action="store_true")
        parser.add_argument("--no-index", action="store_true")
    for spelling in _VALUES[installer].split():
        parser.add_argument(spelling, dest="ignored")
    for spelling in _FLAGS[installer].split():
        parser.add_argument(spelling, dest="ignored", action="store_true")
    parser.add_argument("words", nargs="*")
    return parser
