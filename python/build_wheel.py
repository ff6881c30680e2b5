#!/usr/bin/env python3
"""Packs a built modellint and the Python package into a wheel, and prints the wheel's path.

It takes only Python's standard library, so that a build from source needs no package index.
"""

from __future__ import annotations

import argparse
import base64
import csv
import hashlib
import io
import os
import re
import stat
import sys
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NAME = "modellint"

METADATA = """\
Metadata-Version: 2.4
Name: {name}
Version: {version}
Summary: Linter and policy checker for Keras, TensorFlow, TFLite and safetensors models
License: Apache-2.0
Requires-Python: >=3.9
Classifier: Operating System :: POSIX :: Linux
Classifier: Programming Language :: Python :: 3
Classifier: Topic :: Scientific/Engineering :: Artificial Intelligence
Classifier: Typing :: Typed
Description-Content-Type: text/markdown
"""


def project_version() -> str:
    found = re.search(r"^project\(modellint\s+VERSION\s+([0-9.]+)", (ROOT / "CMakeLists.txt").read_text("utf-8"), re.M)
    if not found:
        raise ValueError(f"{ROOT / 'CMakeLists.txt'} gives no version in project()")
    return found[1]


def metadata(name: str, licences: Iterable[str]) -> bytes:
    fields = METADATA.format(name=name, version=project_version())
    fields += "".join(f"License-File: {licence}\n" for licence in licences)
    return f"{fields}\n".encode() + (ROOT / "docs/python.md").read_bytes()


def read_licences(notices: Iterable[Path]) -> dict[str, bytes]:
    """The project's licence and the notices, by their names in the wheel."""
    licences = {"LICENSE": (ROOT / "LICENSE").read_bytes()}
    for notice in (Path(os.path.abspath(path)) for path in notices):
        files = sorted(path for path in notice.rglob("*") if not path.is_dir()) if notice.is_dir() else [notice]
        if not files:
            raise ValueError(f"{notice} holds no notices")
        for file in files:
            name, text = file.relative_to(notice.parent).as_posix(), file.read_bytes()
            if licences.setdefault(name, text) != text:
                raise ValueError(f"{file} would replace another notice that is called {name}")
    return licences


def record(files: Mapping[str, bytes], own_path: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([path, f"sha256={digest}", len(content)])
    rows.writerow([own_path, "", ""])
    return text.getvalue().encode()


def write_wheel(name: str, platform: str, payload: Mapping[str, bytes], notices: Iterable[Path], out: Path) -> Path:
    """The same input gives the same bytes: every member has the default date."""
    if not re.fullmatch(r"\w+(\.\w+)*", platform, re.ASCII):
        raise ValueError(f"'{platform}' is no platform tag, such as manylinux_2_28_x86_64")
    tags = sorted(platform.split("."))
    licences = read_licences(notices)
    stem = f"{name}-{project_version()}"
    info = f"{stem}.dist-info"
    header = "Wheel-Version: 1.0\nGenerator: modellint\nRoot-Is-Purelib: false\n"
    files = {
        **payload,
        **{f"{info}/licenses/{path}": text for path, text in licences.items()},
        f"{info}/METADATA": metadata(name, licences),
        f"{info}/WHEEL": (header + "".join(f"Tag: py3-none-{tag}\n" for tag in tags)).encode(),
    }
    files[f"{info}/RECORD"] = record(files, f"{info}/RECORD")

    out.mkdir(parents=True, exist_ok=True)
    wheel = out / f"{stem}-py3-none-{'.'.join(tags)}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (stat.S_IFREG | (0o755 if path.startswith(f"{stem}.data/scripts/") else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return wheel


def pack(program: Path, platform: str, notices: Iterable[Path], out: Path) -> Path:
    package = ROOT / "python" / NAME
    payload = {
        f"{NAME}/{file.name}": file.read_bytes() for file in [*sorted(package.glob("*.py")), package / "py.typed"]
    }
    payload[f"{NAME}-{project_version()}.data/scripts/{NAME}"] = program.read_bytes()
    return write_wheel(NAME, platform, payload, notices, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, metavar="FILE", help="the built modellint")
    parser.add_argument("--platform", required=True, metavar="TAG", help="where it runs; dots separate several tags")
    parser.add_argument(
        "--notices",
        type=Path,
        action="append",
        required=True,
        metavar="FILE_OR_FOLDER",
        help="the licence notices of what is linked into it; repeatable",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
    arguments = parser.parse_args()
    try:
        print(pack(arguments.program, arguments.platform, arguments.notices, arguments.out))
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
