"""Requests to a package index, with retries where they can help."""

import re
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from triage.model.errors import BadInput, MachineFault, without_credentials

if TYPE_CHECKING:
    import httpx

_PAUSES = (0.5, 1.5, 4.0)
_LONGEST_PAUSE = 60.0


class IndexUnreachable(MachineFault):
    """The index gave no answer, as opposed to refusing."""


class IndexRefused(MachineFault):
    pass


class Part(NamedTuple):
    offset: int
    data: bytes
    file_size: int


class IndexClient:
    def __init__(self, timeout: float, pause: Callable[[float], None] | None) -> None:
        """With no way to `pause`, each request is tried once."""
        self._timeout = timeout
        self._pause = pause
        self._clients: dict[str | None, httpx.Client] = {}
        self._asked: set[bytes] = set()
        self._opening = threading.Lock()
        self._logins: dict[bytes, tuple[str, str]] = {}

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def get(self, url: str, headers: Mapping[str, str]) -> "httpx.Response | None":
        """The response, or None where the index has no such page."""
        import httpx

        shown = without_credentials(url)
        for pause in (*_PAUSES, None):
            asked = 0.0
            try:
                response = self._open(url).get(
                    url, headers=headers, auth=(login := self._login(httpx.URL(url)))
                )
                if response.status_code in (401, 403):
                    self._ask_for_login(httpx.URL(url))
                    if login != (login := self._login(httpx.URL(url))):
                        response = self._open(url).get(url, headers=headers, auth=login)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
                raise BadInput(f"{shown} is not the address of an index: {error}") from error
            except httpx.TimeoutException:
                problem = f"did not answer in {self._timeout:g} s (UV_HTTP_TIMEOUT sets the limit)"
            except httpx.HTTPError as error:
                problem = f"cannot be reached ({error})"
            else:
                status = response.status_code
                if status in (404, 410):
                    return None
                if status < 400:
                    return response
                problem = f"answered {status} {response.reason_phrase}"
                if status in (401, 403):
                    raise IndexRefused(f"{shown} {problem}. Check the credentials for this index.")
                if status < 500 and status not in (408, 429):
                    raise MachineFault(f"{shown} {problem}.")
                after = response.headers.get("retry-after", "")
                asked = float(after) if after.isdecimal() else 0.0
            if pause is None or not self._pause or asked > _LONGEST_PAUSE:
                break
            self._pause(max(pause, asked))
        raise IndexUnreachable(f"{shown} {problem}. Try again later; finished probes are kept.")

    def get_range(self, url: str, wanted: str, most: int) -> "Part | None":
        """Part of a file, or all of it from a server that ignores ranges. None if that is over `most` bytes.

        Tried once, since nothing depends on it.
        """
        import httpx

        headers = {"Range": f"bytes={wanted}", "Accept-Encoding": "identity"}
        login = self._login(httpx.URL(url))
        try:
            with self._open(url).stream("GET", url, headers=headers, auth=login) as response:
                response.raise_for_status()
                if int(response.headers.get("content-length", 0)) > most:
                    return None
                received = bytearray()
                for chunk in response.iter_bytes():
                    received += chunk
                    if len(received) > most:
                        return None
                data = bytes(received)
        except httpx.HTTPError as error:
            raise IndexUnreachable(f"{without_credentials(url)} cannot be read.") from error
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("content-range", ""))
        return Part(int(span[1]), data, int(span[2])) if span else Part(0, data, len(data))

    def _open(self, url: str) -> "httpx.Client":
        import httpx

        from triage.releases.logins import proxy_for

        with self._opening:
            if (proxy := proxy_for(url)) not in self._clients:
                transport = httpx.HTTPTransport(proxy=proxy)
                self._clients[proxy] = httpx.Client(
                    transport=transport, follow_redirects=True, timeout=self._timeout
                )
            return self._clients[proxy]

    def _login(self, url: "httpx.URL") -> tuple[str, str] | None:
        from triage.releases.logins import netrc_login

        if url.password:
            self._logins[url.netloc] = url.username, url.password
        alone = (url.username, "") if url.username else None
        return self._logins.get(url.netloc) or netrc_login(url.host) or alone

    def _ask_for_login(self, url: "httpx.URL") -> None:
        from triage.releases.logins import stored_login

        with self._opening:
            if url.netloc not in self._asked:
                self._asked.add(url.netloc)
                if login := stored_login(str(url.copy_with(userinfo=b"")), url.username):
                    self._logins[url.netloc] = login
