"""The findings of a published site."""

import json
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from triage.model.errors import BadInput, MachineFault, without_credentials
from triage.model.finding import Finding, adapter


def read_published(address: str) -> list[Finding]:
    """`address` is the site's, or its folder, or its findings.json."""
    from triage.privacy.fetched import accepted  # Not above, where every `check` would wait for it.

    url = (
        address
        if address.endswith(".json")
        else f"{address.removesuffix('index.html').rstrip('/')}/data/findings.json"
    )
    shown = without_credentials(url)
    try:
        document = json.loads(_fetch(url, shown))
        if document["schema"] != 1:
            raise BadInput(f"{shown} has schema {document['schema']}, which needs a newer version-triage.")
        findings: list[Finding] = adapter(list[Finding]).validate_python(document["findings"])
        return list(map(accepted, findings))
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{shown} does not hold a site's findings: {str(error).splitlines()[0]}") from error


def _fetch(url: str, shown: str) -> bytes:
    if not url.startswith(("http://", "https://")):
        path = Path(url2pathname(urlsplit(url).path) if url.startswith("file:") else url)
        if not path.is_file():
            raise BadInput(f"{path} does not exist. --from takes the address or the folder of a site.")
        return path.read_bytes()

    import httpx

    try:
        response = httpx.get(url, follow_redirects=True, timeout=60)
        if response.status_code == 404:
            raise BadInput(
                f"{shown} does not exist. --from takes the address of a site that `triage site` wrote."
            )
        return response.raise_for_status().content
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise MachineFault(
            f"{shown} cannot be read: {without_credentials(str(error).splitlines()[0] if str(error) else 'timed out')}"
        ) from error
