"""Tiny wheels and sdists, and the code of a made-up library in each of its states."""

import base64
import hashlib
import inspect
import io
import sys
import tarfile
import zipfile
from collections.abc import Iterable, Mapping

CODE = {
    "o": "def work():\n    return 1\n",
    "x": "def work():\n    raise TypeError(\"unexpected keyword argument 'mask'\")\n",
    "-": "def work():\n    raise ValueError('something else')\n",
}


def wheel(
    name: str,
    version: str,
    files: Mapping[str, str | bytes],
    headers: Iterable[str] = (),
    tag: str = "py3-none-any",
) -> tuple[str, bytes]:
    """Its file's name and content. A path may begin with `{info}`, the metadata's folder."""
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers, ""]
    everything: dict[str, str | bytes] = {
        **files,
        "{info}/METADATA": "\n".join(metadata),
        "{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    record, content = [f"{stem}.dist-info/RECORD,,"], io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for template, text in everything.items():
            path = template.replace("{info}", f"{stem}.dist-info")
            data = text.encode() if isinstance(text, str) else text
            archive.writestr(zipfile.ZipInfo(path), data)
            checksum = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record.append(f"{path},sha256={checksum},{len(data)}")
        archive.writestr(zipfile.ZipInfo(f"{stem}.dist-info/RECORD"), "\n".join(record))
    return f"{stem}-{tag}.whl", content.getvalue()


def project(name: str, version: str, code: str, *, builds: bool = True) -> dict[str, str]:
    """A source tree that needs no build tool: this module is its backend."""
    return {
        "pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
        "backend.py": inspect.getsource(sys.modules[__name__])
        if builds
        else "raise SystemExit('no compiler')",
        "identity.txt": f"{name} {version}",
        f"{name}/__init__.py": code,
    }


def build_wheel(folder: str, *_: object, **__: object) -> str:
    from pathlib import Path

    name, version = Path("identity.txt").read_text().split()
    filename, data = wheel(name, version, {str(path): path.read_text() for path in Path(name).glob("*.py")})
    Path(folder, filename).write_bytes(data)
    return filename


def sdist(name: str, version: str, files: Mapping[str, str | bytes]) -> tuple[str, bytes]:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size = len(data := text.encode() if isinstance(text, str) else text)
            archive.addfile(member, io.BytesIO(data))
    return f"{name}-{version}.tar.gz", content.getvalue()
