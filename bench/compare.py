#!/usr/bin/env python3
"""Times `modellint check` against TensorFlow importing and then reading the same model, or against `cat` or `gzip -t`.

    compare.py PROGRAM FOLDER [NAME ...]

Run it with the Python that has TensorFlow 2.19. Workloads that FOLDER lacks are written first (5.5 GB in all).
Prints a Markdown table, and exits 1 if a target is missed.
"""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from timing import Measurement, measure

WORKLOADS_SCRIPT = Path(__file__).with_name("workloads.py")


@dataclass(frozen=True)
class Target:
    title: str
    path: str
    times_faster: float
    mebibytes: int
    # A command that is given the workload's files. Without one, TensorFlow reads the model.
    rival: tuple[str, ...] = ()


TARGETS = {
    "small": Target("small SavedModel", ".", 800, 32),
    "resnet": Target("ResNet-50", ".", 140, 64),
    "frozen": Target("frozen graph, 503 MB", "graph.pb", 150, 64),
    "wide": Target("graph of 200,000 nodes", "graph.pb", 60, 200),
    "many": Target("100,000 tensors", ".", 350, 64),
    "sliced": Target("20,000 slices", ".", 70, 96),
    "ckpt": Target("checkpoint, 2 GiB", ".", 1.3, 64, ("cat",)),
    "keras-small": Target("small `.keras`", "model.keras", 350, 64),
    "keras-resnet": Target("ResNet-50 as `.keras`", "model.keras", 60, 64),
    "tflite-resnet": Target("ResNet-50 as `.tflite`", "model.tflite", 100, 64),
    "safetensors": Target("safetensors, 2 GiB", "model.safetensors", 1.3, 64, ("cat",)),
    "tarball": Target("ResNet-50 in a `.tar.gz`", "model.tar.gz", 1.5, 64, ("gzip", "-t")),
}
VALUES_TARGET = Target("`inspect --values`, 2 GiB", ".", 1 / 3, 64)


def print_row(target: Target, rival: str, theirs: Measurement, ours: Measurement) -> bool:
    speedup = theirs.seconds / ours.seconds
    met = speedup >= target.times_faster and ours.mebibytes <= target.mebibytes
    print(
        f"| {target.title} | {rival}: {theirs.seconds:.2f} s, {theirs.mebibytes:.0f} MiB "
        f"| {ours.seconds * 1000:.1f} ms, {ours.mebibytes:.0f} MiB | {speedup:.{0 if speedup >= 10 else 2}f} "
        f"| {target.times_faster:.3g}, {target.mebibytes} MiB{'' if met else ' (missed)'} |",
        flush=True,
    )
    return met


def compare(program: Path, folder: Path, name: str, tensorflow_runs: int) -> bool:
    """Prints one row, and says whether its targets are met."""
    target = TARGETS[name]
    if target.rival:
        rival = f"`{' '.join(target.rival)}`"
        theirs = measure([*target.rival, *sorted((folder / name).iterdir())], runs=15)
    else:
        rival = "TensorFlow"
        theirs = measure([sys.executable, WORKLOADS_SCRIPT, folder, "--read", name], tensorflow_runs)
    ours = measure([program, "check", "--no-config", folder / name / target.path], runs=15)
    return print_row(target, rival, theirs, ours)


def compare_values(program: Path, workload: Path) -> bool:
    """Prints the row of `inspect --values` against `check`, and says whether its targets are met."""
    check = measure([program, "check", "--no-config", workload], runs=15)
    values = measure([program, "inspect", "--values", workload], runs=15)
    return print_row(VALUES_TARGET, "`check`", check, values)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--tensorflow-runs", type=int, default=3)
    args = parser.parse_intermixed_args()
    if unknown := sorted(set(args.names) - set(TARGETS)):
        parser.error(f"unknown workload: {', '.join(unknown)}")
    names = args.names or list(TARGETS)
    if missing := [name for name in names if not (args.folder / name).exists()]:
        subprocess.run([sys.executable, WORKLOADS_SCRIPT, args.folder, *missing], check=True)

    print("| workload | compared with | modellint | times faster | target |\n|---|---|---|---|---|")
    met = [compare(args.program.resolve(), args.folder, name, args.tensorflow_runs) for name in names]
    if "ckpt" in names:
        met.append(compare_values(args.program.resolve(), args.folder / "ckpt"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
