"""The program's commands as functions. Each keyword is the flag of that name in docs/cli.md."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Union

from ._inventory import Inventory
from ._program import run
from ._report import Report

AnyPath = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Paths = Union[AnyPath, Iterable[AnyPath]]
FailOn = Literal["error", "warning", "note", "never"]

_PATH_TYPES = (str, bytes, os.PathLike)
_SWITCHES = ("allow_empty", "changed", "no_config", "no_weights", "values")


def check(
    *paths: Paths,
    config: AnyPath | None = None,
    no_config: bool = False,
    select: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] | None = None,
    fail_on: FailOn | None = None,
    baseline: AnyPath | None = None,
    write_baseline: AnyPath | None = None,
    tensorflow: str | None = None,
    keras: str | None = None,
    type: str | None = None,
    checkpoint: AnyPath | None = None,
    no_weights: bool = False,
    jobs: int | None = None,
    files_from: AnyPath | None = None,
    shard: str | None = None,
    allow_empty: bool = False,
    changed: bool = False,
    report: Mapping[str, AnyPath] | None = None,
) -> Report:
    """Lints the models in files, folders and checkpoint prefixes. The default is the working folder.

    A faulty model gives a report that is not `ok`. Bad usage raises `UsageError`.
    """
    return Report(*run("check", _command_line(**locals())))


def diff(
    *paths: Paths,
    against: str | None = None,
    values: bool = False,
    config: AnyPath | None = None,
    no_config: bool = False,
    select: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] | None = None,
    fail_on: FailOn | None = None,
    baseline: AnyPath | None = None,
    write_baseline: AnyPath | None = None,
    type: str | None = None,
    no_weights: bool = False,
    jobs: int | None = None,
    files_from: AnyPath | None = None,
    shard: str | None = None,
    allow_empty: bool = False,
    report: Mapping[str, AnyPath] | None = None,
) -> Report:
    """Reports what a new model breaks for users of the old one: `diff(old, new)`, or `diff(path, against=GIT_REF)`."""
    return Report(*run("diff", _command_line(**locals())))


def inspect(
    *paths: Paths, values: bool = False, config: AnyPath | None = None, no_config: bool = False, type: str | None = None
) -> Inventory:
    """Lists the signatures, tensors, ops and files of models."""
    answer, _ = run("inspect", _command_line(**locals()))
    return Inventory(answer)


def _command_line(paths: Sequence[Any], **options: Any) -> list[str]:
    operands = [os.fsdecode(path) for one in paths for path in ([one] if isinstance(one, _PATH_TYPES) else one)]
    # An empty list of paths must not turn into the working folder.
    if paths and not operands and options.get("files_from", "") is None:
        options["files_from"] = os.devnull
    words = [word for name, value in options.items() for word in _flag(name, value)]
    # To the program, `-` is standard input.
    return [*words, "--", *("./-" if operand == "-" else operand for operand in operands)]


def _flag(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return []
    if name in _SWITCHES:
        return [flag] if value else []
    if isinstance(value, _PATH_TYPES):
        return [flag, os.fsdecode(value)]
    if name == "jobs":
        return [flag, str(value)]
    if name == "report":
        return [word for kind, path in value.items() for word in (flag, f"{kind}={os.fsdecode(path)}")]
    if name in ("select", "ignore"):
        rules = ",".join(value)
        # To select nothing is a mistake, which the program names.
        return [flag, rules] if rules or name == "select" else []
    hint = ": as a number, 3.10 is 3.1" if isinstance(value, float) else ""
    raise TypeError(f"{name} must be a string, not {type(value).__name__}{hint}")
