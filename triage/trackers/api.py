"""Requests to a tracker: paging, rate limits, and never sending a POST twice."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import httpx

from triage.model.errors import MachineFault
from triage.trackers.protocol import Gone

_PAUSES = (1, 4)
_LIMIT_WAITS = (60, 120, 240)
_LONGEST_WAIT = 3700
_MOST_PAGES = 100
_REMEMBERED_PAGES = 500


class Unconfirmed(MachineFault):
    """A POST got no answer, so it may or may not have taken effect."""


class Refused(MachineFault):
    pass


class Api:
    def __init__(
        self,
        url: str,
        credentials: Callable[[str], Mapping[str, str]],
        *,
        write_gap: float = 0,
        pause: Callable[[float], None] = time.sleep,
    ) -> None:
        """`credentials` gives the headers for a path."""
        self._root = httpx.URL(f"{url.rstrip('/')}/")
        self._client = httpx.Client(
            timeout=30, headers={"User-Agent": "version-triage", "Accept": "application/json"}
        )
        self._credentials, self._write_gap, self._pause = credentials, write_gap, pause
        self._unchanged: dict[httpx.URL, httpx.Response] = {}
        self._writing = threading.Lock()
        self._last_write = float("-inf")

    def close(self) -> None:
        self._client.close()

    def get(self, path: str) -> Any:
        return self._json(self._read(path, self._root.join(path)))

    def facts(self, path: str) -> Mapping[str, Any]:
        """Empty where the tracker will not tell."""
        try:
            found = self.get(path)
        except (Gone, Refused):
            return {}
        return found if isinstance(found, dict) else {}

    def pages(self, path: str, **query: str | int) -> Iterator[Any]:
        url: httpx.URL | None = self._root.join(path).copy_merge_params(query)
        for _ in range(_MOST_PAGES):
            if url is None:
                return
            response = self._read(path, url)
            yield from self._json(response)
            url = self._at_home(link["url"]) if (link := response.links.get("next")) else None

    def send(self, method: str, path: str, body: object = None) -> Any:
        with self._writing:
            self._pause(max(self._last_write + self._write_gap - time.monotonic(), 0))
            try:
                return self.send_now(method, path, body)
            finally:
                self._last_write = time.monotonic()

    def query(self, text: str) -> Any:
        """GitHub's GraphQL, which lies beside the API's root, or in place of its `v3`."""
        url = self._root.join("../graphql" if self._root.path.endswith("/v3/") else "graphql")
        return self._json(self._request("POST", "graphql", url, {"query": text})).get("data")

    def send_now(self, method: str, path: str, body: object = None) -> Any:
        response = self._request(method, path, self._root.join(path), body)
        # httpx would follow this with a GET, and report a comment that was never made.
        if response.is_redirect:
            raise Gone("it has been moved")
        return self._json(response) if response.content else None

    def _at_home(self, address: str) -> httpx.URL:
        """The token goes to the configured host, whatever host a response names."""
        return self._root.copy_with(raw_path=self._root.join(address).raw_path)

    def _read(self, path: str, url: httpx.URL) -> httpx.Response:
        for _ in range(4):
            known = self._unchanged.get(url)
            response = self._request(
                "GET", path, url, None, {"If-None-Match": known.headers["etag"]} if known else {}
            )
            if known and response.status_code == 304:
                return known
            if not response.has_redirect_location:
                if "etag" in response.headers:
                    if len(self._unchanged) > _REMEMBERED_PAGES:
                        self._unchanged.clear()
                    self._unchanged[url] = response
                return response
            url = self._at_home(response.headers["location"])
        raise MachineFault(f"{self._root.host} redirects {path} in a circle.")

    def _request(
        self, method: str, path: str, url: httpx.URL, body: object, headers: Mapping[str, str] | None = None
    ) -> httpx.Response:
        pauses, waits = list(_PAUSES), list(_LIMIT_WAITS)
        while True:
            try:
                response = self._client.request(
                    method, url, json=body, headers={**self._credentials(path), **(headers or {})}
                )
                problem = f"{url.host} answered {response.status_code} to {method} {url.path}"
            except httpx.HTTPError as error:
                response, problem = (
                    None,
                    f"{url.host} did not answer {method} {url.path} ({type(error).__name__})",
                )
            if response is None or response.status_code >= 500:
                if method == "POST":
                    raise Unconfirmed(f"{problem}.")
                if not pauses:
                    raise MachineFault(f"{problem}.")
                self._pause(pauses.pop(0))
            elif (wait := _rate_limit_wait(response, waits[0] if waits else 0)) is not None:
                if not waits or wait > _LONGEST_WAIT:
                    raise MachineFault(f"{problem}: the rate limit is spent.")
                del waits[0]
                self._pause(wait)
            elif response.status_code in (404, 410, 423) or (
                response.status_code == 403 and re.search(r"\blocked\b", response.text, re.IGNORECASE)
            ):
                raise Gone(problem)
            elif response.status_code >= 400:
                raise Refused(f"{problem}. Check the token and its permissions.")
            else:
                return response

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError as error:
            raise MachineFault(
                f"{self._root} did not answer with JSON. Is that the address of its API?"
            ) from error


def _rate_limit_wait(response: httpx.Response, fallback: float) -> float | None:
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    reset = headers.get("x-ratelimit-reset") or headers.get("ratelimit-reset", "")
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if (
        headers.get("x-ratelimit-remaining") or headers.get("ratelimit-remaining")
    ) == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    return fallback if response.status_code == 429 or "rate limit" in response.text.lower() else None
