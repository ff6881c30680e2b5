"""Finds the program and runs it."""

from __future__ import annotations

import csv
import functools
import importlib.metadata
import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_NAME = "modellint"
_SITE = Path(__file__).absolute().parents[1]
_JSON_VERSION = 1


class Error(Exception):
    """The base of this package's exceptions. By itself: the program is missing, or gave no answer."""


class UsageError(Error):
    """The program could not do what was asked, as with a bad option, config or path. The message is the program's."""


def _distribution() -> importlib.metadata.Distribution | None:
    """The one that installed these very files, whatever else is on `sys.path`."""
    return next(iter(importlib.metadata.distributions(name=_NAME, path=[str(_SITE)])), None)


def installed_version() -> str:
    distribution = _distribution()
    return distribution.version if distribution else "0+unknown"


@functools.cache
def _installed_places() -> list[Path]:
    distribution = _distribution()
    # `pip install --target` moves the program after it has recorded its place, so `distribution.files` may omit it.
    rows = csv.reader((distribution and distribution.read_text("RECORD") or "").splitlines())
    recorded = [_SITE / row[0] for row in rows if row and Path(row[0]).name == _NAME]
    return [_SITE / "bin" / _NAME, *recorded] if recorded else []


def find_program() -> str:
    """The path of the program that was installed with this package; if it came without one, of that on PATH."""
    places = _installed_places()
    for place in places:
        if place.is_file():
            return os.path.realpath(place)
    if places:
        raise Error(f"the program that came with the package in {_SITE} is missing; install the package again")
    if program := shutil.which(_NAME):
        return program
    raise Error(f"the package in {_SITE} came without the program, and there is no {_NAME} on PATH")


def run(command: str, words: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """Gives the command's JSON, and the lines that it wrote to standard error."""
    program = find_program()
    try:
        done = subprocess.run(
            [program, command, "--format", "json", *words], stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise Error(f"cannot run {program}: {error.strerror}") from error
    notices = [line.decode(errors="backslashreplace").removeprefix("modellint: ") for line in done.stderr.splitlines()]
    if done.returncode == 2:
        raise UsageError("\n".join(notices))
    if done.returncode not in (0, 1):
        cause = f"signal {-done.returncode}" if done.returncode < 0 else f"status {done.returncode}"
        raise Error("\n".join([f"{program} ended with {cause}", *notices]))
    try:
        answer = json.loads(done.stdout)
    except ValueError as error:
        raise Error("\n".join([f"{program} wrote no JSON", *notices])) from error
    if not isinstance(answer, dict) or answer.get("version") != _JSON_VERSION:
        raise Error(f"{program} wrote JSON of another version than {_JSON_VERSION}, which this package reads")
    return answer, notices
