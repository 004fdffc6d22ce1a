"""The places where uv finds a password for an index, and the proxy that it would use."""

import json
import netrc
import os
import shutil
import subprocess
from base64 import b64decode
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from uv import find_uv_bin

Login = tuple[str, str]


def netrc_login(host: str) -> Login | None:
    # By its name, since the library refuses the default file unless only its owner can read it.
    with suppress(OSError, netrc.NetrcParseError, UnicodeError):
        entry = netrc.netrc(os.environ.get("NETRC") or Path.home() / ".netrc").authenticators(host)
        return (entry[0], entry[2]) if entry else None
    return None


def stored_login(url: str, user: str) -> Login | None:
    """From `uv auth login`, or else from the keyring. `url` holds no credentials."""
    asked = [find_uv_bin(), "auth", "helper", "--preview-features=auth-helper", "--protocol=bazel", "get"]
    with suppress(ValueError, LookupError):
        kind, secret = json.loads(_output(asked, json.dumps({"uri": url})))["headers"]["Authorization"][
            0
        ].split()
        name, _, password = (
            b64decode(secret).decode().partition(":") if kind == "Basic" else ("__token__", "", secret)
        )
        return name, password
    if os.environ.get("UV_KEYRING_PROVIDER") == "subprocess" and (keyring := shutil.which("keyring")):
        for service in (url.rstrip("/").rpartition("/")[0], urlsplit(url).netloc):
            lines = _output(
                [keyring, "get", service, *([user] if user else ["--mode", "creds"])]
            ).splitlines()
            if lines:
                return user or lines[0], lines[-1]
    return None


def _output(command: list[str], given: str = "") -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            command, input=given, capture_output=True, text=True, timeout=60, check=True
        ).stdout
    return ""


def proxy_for(url: str) -> str | None:
    """httpx's own reading of NO_PROXY fails on IPv6 ranges and brackets, and knows no IPv4 ranges."""
    parts, proxies = urlsplit(url), getproxies()
    for entry in proxies.get("no", "").split(","):
        with suppress(ValueError):
            if ip_address(parts.hostname or "") in ip_network(entry.strip().strip("[]"), strict=False):
                return None
    if proxy_bypass_environment(parts.netloc.rpartition("@")[2], proxies):
        return None
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
