"""What pip calls to install from source (PEP 517). It builds the program as scripts/run does, but installs nothing."""

from __future__ import annotations

import io
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

from build_wheel import NAME, ROOT, metadata, pack, project_version, write_wheel

BUILD = """
source scripts/setup.sh
build_program() {
  build_testing=OFF configure_release
  build_target modellint
}
with_build_lock build_program
"""

# For a Python hook, pre-commit makes an environment in its checkout, and installs the checkout with the hook's
# dependencies. `modellint-wheel` has the program among those, so there the checkout is an empty package.
IS_HOOK = Path(sys.prefix).name.startswith("py_env-") and Path(sys.prefix).resolve().parent == ROOT
DISTRIBUTION = f"{NAME}_hook" if IS_HOOK else NAME


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    info = Path(metadata_directory, f"{DISTRIBUTION}-{project_version()}.dist-info")
    info.mkdir()
    (info / "METADATA").write_bytes(metadata(DISTRIBUTION, ["LICENSE"]))
    return info.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    out = Path(wheel_directory)
    if IS_HOOK:
        return write_wheel(DISTRIBUTION, "any", {}, [], out).name
    if subprocess.run(["bash", "-euo", "pipefail", "-c", BUILD], cwd=ROOT).returncode != 0:
        sys.exit("modellint could not be built. docs/install.md lists what the build needs.")
    return pack(ROOT / "build" / NAME, re.sub(r"\W", "_", sysconfig.get_platform()), [ROOT / "NOTICE"], out).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    stem = f"{NAME}-{project_version()}"
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for path in os.fsdecode(tracked).split("\0")[:-1]:
            archive.add(ROOT / path, f"{stem}/{path}")
        text = metadata(NAME, ["LICENSE"])
        member = tarfile.TarInfo(f"{stem}/PKG-INFO")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text))
    return f"{stem}.tar.gz"
