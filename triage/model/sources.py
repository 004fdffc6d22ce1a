"""Where packages come from."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit


@dataclass(frozen=True)
class Sources:
    index_url: str | None = None
    extra_index_urls: tuple[str, ...] = ()
    """Asked before `index_url`. As in uv, the first index that has a package supplies all of it."""
    find_links: tuple[str, ...] = ()
    no_index: bool = False
    index_strategy: str | None = None
    torch_backend: str | None = None
    """One of PyTorch's own indexes, by uv's name for it, such as `cpu` or `cu121`."""
    buildable: tuple[str, ...] | None = None
    """The only packages whose sdists may be built, which runs their code. None allows all."""
    package_indexes: tuple[tuple[str, str], ...] = ()
    """Packages that come from one index alone, each with its address."""
    refusing: tuple[str, ...] = ()
    """Indexes that answer 401 or 403 for a package that they do not have."""

    def over(self, lower: "Sources") -> "Sources":
        """These settings, with `lower` for whatever they leave open."""
        return Sources(
            self.index_url or lower.index_url,
            tuple(dict.fromkeys(self.extra_index_urls + lower.extra_index_urls)),
            tuple(dict.fromkeys(self.find_links + lower.find_links)),
            self.no_index or (lower.no_index and not self.index_url),
            self.index_strategy or lower.index_strategy,
            self.torch_backend or lower.torch_backend,
            lower.buildable if self.buildable is None else self.buildable,
            tuple(sorted(dict(lower.package_indexes + self.package_indexes).items())),
            tuple(dict.fromkeys(self.refusing + lower.refusing)),
        )

    def refuses_unknown_names(self, index: str) -> bool:
        """uv makes the same exception for PyTorch's."""
        return index in self.refusing or is_pytorchs(index)

    def is_flat(self, place: str) -> bool:
        """Whether it is one list of files, as `--find-links` takes, and not an index with a page for each package."""
        return place in self.find_links or place.endswith(".html") or _is_folder_of_files(place)


@cache
def _is_folder_of_files(place: str) -> bool:
    folder = Path(unquote(urlsplit(place).path))
    return place.startswith("file:") and any(any(folder.glob(kind)) for kind in ("*.whl", "*.tar.gz"))


def is_pytorchs(index: str) -> bool:
    return urlsplit(index).hostname == "download.pytorch.org"


def bare_index(url: str) -> str:
    """Without a login or a closing slash, so that two spellings of one index are equal."""
    return without_login(url).rstrip("/")


def without_login(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url)


def with_login(url: str, user: str, password: str) -> str:
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@"
    return url.replace("://", f"://{login}", 1) if user or password else url


def locate(address: str, base: Path) -> str:
    """A URL as it is, and a path as an absolute `file://` URL."""
    return address if "://" in address else (base / Path(address).expanduser()).resolve().as_uri()
