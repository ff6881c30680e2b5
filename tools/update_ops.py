#!/usr/bin/env python3
"""Add releases to proto/ops/history.txt and kernels.txt, or renew them. Run it with a Python that has TensorFlow.

    update_ops.py CACHE RELEASE...

Each release is read from the folder CACHE/RELEASE. If there is none, the release is installed from conda-forge with
micromamba, asked by dump_ops.py, and removed. For a release that cannot be installed, fill the folder yourself:
ops.pbtxt is a published OpList, and version.json is like {"version": "2.21.0, tensorflow/java", "graph_version": 2474}.
The other releases stay as they are.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from google.protobuf import text_format
from tensorflow.core.framework import kernel_def_pb2, op_def_pb2

TOOLS = Path(__file__).resolve().parent
HISTORY = TOOLS.parent / "proto/ops/history.txt"
KERNELS = TOOLS.parent / "proto/ops/kernels.txt"
HISTORY_HEADER = "# Written by tools/update_ops.py; do not edit. The layout is in history.proto."
KERNELS_HEADER = (
    "# Written by tools/update_ops.py; do not edit. The layout is in formats/tensorflow/kernels/registry.cc."
)

Constraints = dict[str, frozenset[str]]


@dataclass
class Registry:
    release: str
    version: str
    graph_version: int
    ops: dict[str, str] = field(default_factory=dict)
    kernels: set[tuple[str, str]] = field(default_factory=set)  # An op and the constraints of one of its kernels.
    is_published: bool = False


def micromamba(*words: str) -> str:
    return subprocess.check_output(["micromamba", *words, "-c", "conda-forge"], text=True)


def install(release: str, prefix: str) -> None:
    if release == "2.12":  # Its package asks for a jax that conflicts with it, and that it does not need here.
        package = json.loads(micromamba("search", "--json", "tensorflow-base=2.12.*=cpu*"))["result"]["pkgs"][0]
        micromamba("create", "-qy", "-p", prefix, *(need for need in package["depends"] if not need.startswith("jax")))
        micromamba("install", "-qy", "-p", prefix, package["url"])
    elif order_of(release) < [2, 6]:
        micromamba("create", "-qy", "-p", prefix, f"tensorflow={release}", "numpy<1.20", "protobuf<3.21")
    else:
        micromamba("create", "-qy", "-p", prefix, f"tensorflow-cpu={release}")


def order_of(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]


def one_line(op: op_def_pb2.OpDef) -> str:
    """Only facts are kept: names, types, defaults and limits, without any prose."""
    op.ClearField("summary")
    for part in (op, *op.input_arg, *op.output_arg, *op.attr):
        part.ClearField("description")
    for arg in (*op.input_arg, *op.output_arg):
        arg.ClearField("experimental_full_type")  # No rule reads it, and it changes from release to release.
    if op.HasField("deprecation"):
        op.deprecation.ClearField("explanation")
    op.DiscardUnknownFields()
    return str(
        text_format.MessageToString(op, as_one_line=True, use_short_repeated_primitives=True, float_format=".9g")
    )


def constraints_of(kernel: kernel_def_pb2.KernelDef) -> Constraints:
    row = {"_kernel": frozenset([kernel.label])} if kernel.label else {}
    for constraint in kernel.constraint:
        allowed = constraint.allowed_values.list
        values = frozenset(
            [*(str(int(n)) for n in (*allowed.type, *allowed.i, *allowed.b)), *map(bytes.decode, allowed.s)]
        )
        row[constraint.name] = values & row.get(constraint.name, values)
    return row


def joined(rows: list[Constraints]) -> list[Constraints]:
    """Kernels that differ only in the values of one attr become one row."""
    for attr in sorted({name for row in rows for name in row}):
        groups: dict[frozenset[tuple[str, frozenset[str]]], frozenset[str]] = defaultdict(frozenset)
        for row in (row for row in rows if attr in row):
            groups[frozenset(item for item in row.items() if item[0] != attr)] |= row[attr]
        rows = [row for row in rows if attr not in row]
        rows += [{**dict(rest), attr: values} for rest, values in groups.items()]
    return rows


def row_text(row: Constraints) -> str:
    return " ".join(f"{attr}={','.join(sorted(row[attr], key=lambda v: (len(v), v)))}" for attr in sorted(row))


def cpu_kernels(file: Path, ops: list[str]) -> set[tuple[str, str]]:
    """Internal ops are left out, since build options decide which of their kernels there are."""
    rows: dict[str, list[Constraints]] = defaultdict(list)
    for kernel in kernel_def_pb2.KernelList.FromString(file.read_bytes()).kernel:
        if kernel.device_type in ("CPU", "DEFAULT"):
            rows[kernel.op].append(constraints_of(kernel))
    public = [op for op in ops if not op.startswith("_")]
    return {(op, text) for op in public for text in [row_text(row) for row in joined(rows[op])] or ["none"]}


def registry_of(release: str, cache: Path) -> Registry:
    folder = cache / release
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            install(release, f"{scratch}/env")
            subprocess.check_call([f"{scratch}/env/bin/python", TOOLS / "dump_ops.py", folder])
    version = json.loads((folder / "version.json").read_text())
    registry = Registry(release, version["version"], version["graph_version"])
    registry.is_published = (folder / "ops.pbtxt").exists()
    if registry.is_published:
        ops = text_format.Parse((folder / "ops.pbtxt").read_text(), op_def_pb2.OpList())
    else:
        ops = op_def_pb2.OpList.FromString((folder / "ops.pb").read_bytes())
        registry.kernels = cpu_kernels(folder / "kernels.pb", [op.name for op in ops.op])
    registry.ops = {op.name: one_line(op) for op in ops.op}
    return registry


def stored_registries() -> dict[str, Registry]:
    history = HISTORY.read_text()
    found = re.findall(r'^release { name: "(.*?)" graph_version: (\d+) }  # From (.*)$', history, re.MULTILINE)
    registries = {release: Registry(release, version, int(number)) for release, number, version in found}

    def run_of(releases: list[str], since: str, until: str) -> list[Registry]:
        return [registries[name] for name in releases[releases.index(since) : releases.index(until) + 1]]

    releases = list(registries)
    pattern = r'^op { since: "(.*?)"(?: until: "(.*?)")? def { (name: "(.*?)".*) } }$'
    for since, until, definition, op in re.findall(pattern, history, re.MULTILINE):
        for registry in run_of(releases, since, until or releases[-1]):
            registry.ops[op] = definition
    _, dumped, *rows = KERNELS.read_text().splitlines()
    for row in rows:
        op, since, until, *constraints = row.split(" ")
        for registry in run_of(dumped.split(), since, until):
            registry.kernels.add((op, " ".join(constraints)))
    return registries


def definitions_of(name: str, registries: list[Registry]) -> list[str | None]:
    """The op's definition in each release, or None where the release lacks it.

    What one build lacks, another build of the same release may have. So an op that a build lacks between two that
    have it counts as present, and so does, in every release, an internal op: its name starts with an underscore,
    and build options such as oneDNN decide whether it is there. A published list leaves out what only Python
    registers, so it keeps each op of the release before it.
    """
    found = [registry.ops.get(name) for registry in registries]
    present = [index for index, definition in enumerate(found) if definition]
    span = range(len(found)) if name.startswith("_") else range(present[0], present[-1] + 1)
    for index in span:
        found[index] = found[next((later for later in present if later >= index), present[-1])]
    for index in range(1, len(found)):
        if registries[index].is_published:
            found[index] = found[index] or found[index - 1]
    return found


def history_lines(registries: list[Registry]) -> Iterator[str]:
    yield HISTORY_HEADER
    for registry in registries:
        fields = f'name: "{registry.release}" graph_version: {registry.graph_version}'
        yield f"release {{ {fields} }}  # From {registry.version}"
    for name in sorted({name for registry in registries for name in registry.ops}):
        pairs = zip(definitions_of(name, registries), registries, strict=True)
        for definition, run in groupby(pairs, key=lambda pair: pair[0]):
            releases = [registry.release for _, registry in run]
            until = "" if releases[-1] == registries[-1].release else f' until: "{releases[-1]}"'
            if definition:
                yield f'op {{ since: "{releases[0]}"{until} def {{ {definition} }} }}'


def kernel_lines(dumped: list[Registry]) -> Iterator[str]:
    yield KERNELS_HEADER
    yield " ".join(registry.release for registry in dumped)
    for op, constraints in sorted({kernel for registry in dumped for kernel in registry.kernels}):
        pairs = [((op, constraints) in registry.kernels, registry.release) for registry in dumped]
        for has_it, run in groupby(pairs, key=lambda pair: pair[0]):
            releases = [release for _, release in run]
            if has_it:
                yield f"{op} {releases[0]} {releases[-1]} {constraints}".rstrip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("releases", nargs="+")
    args = parser.parse_args()
    known = stored_registries() | {release: registry_of(release, args.cache) for release in args.releases}
    registries = [known[release] for release in sorted(known, key=order_of)]
    HISTORY.write_text("\n".join(history_lines(registries)) + "\n")
    KERNELS.write_text("\n".join(kernel_lines([registry for registry in registries if registry.kernels])) + "\n")


if __name__ == "__main__":
    main()
