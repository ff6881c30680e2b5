#!/usr/bin/env python3
"""Measures how the time and memory of `modellint check` grow when a healthy input gets ten times as large.

    scaling.py PROGRAM FOLDER [NAME ...]

Run it with the Python that has TensorFlow 2.19. Inputs that FOLDER lacks are written first. Prints a Markdown table.
"""

import argparse
import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path

import growing_models as models
import growing_repositories as repositories
import workloads
from timing import measure

# Name: (what grows, the smaller size, how to write an input of a size into the current directory).
SERIES: dict[str, tuple[str, int, Callable[[int], None]]] = {
    "nodes": ("nodes in a chain", 100_000, models.write_nodes),
    "functions": ("functions in a call chain", 10_000, models.write_functions),
    "outputs": ("outputs of a function", 5_000, models.write_function_outputs),
    "signatures": ("signatures, and the trunk that they share", 500, models.write_signatures),
    "tensors": ("tensors", 50_000, models.write_tensors),
    "variables": ("sliced variables in a .meta", 10_000, workloads.make_sliced),
    "slices": ("stored slices, on one axis", 2_000, lambda count: models.write_grid(count, 1)),
    "grid": ("stored slices, on two axes", 2_000, models.write_square_grid),
    "v1": ("MiB in one tensor of a V1 checkpoint", 40, models.write_v1_tensor),
    "keras": ("layers of a `.keras`", 200, models.write_keras_layers),
    "tflite": ("operators of a `.tflite`", 5_000, models.write_tflite_operators),
    "safetensors": ("tensors of a safetensors file", 20_000, models.write_safetensors),
    "tfjs": ("nodes of a TensorFlow.js graph", 10_000, models.write_tfjs_nodes),
    "archive": ("models in a `.tar.gz`", 100, models.write_archived_models),
    "models": ("models in a folder", 300, models.write_models),
    "served": ("models of a server config", 100, repositories.write_served_models),
    "depth": ("nested folders, each with a model", 50, repositories.write_deep_folders),
    "excluded": ("files in an excluded folder", 3_000, repositories.write_excluded_files),
    "waivers": ("findings, each with a waiver", 500, repositories.write_waived_findings),
    "globs": ("models, each with a waiver and an override", 300, repositories.write_globs),
    "teams": ("configs that extend one locking file", 100, repositories.write_shared_config),
    "restores": ("restores, and MiB of their one checkpoint", 40, repositories.write_restores),
    "flagfiles": ("flagfiles in one folder", 200, repositories.write_flagfiles),
    "script": ("graphs that one script converts", 5, repositories.write_script),
    "patterns": ("`name_regexp` entries, and their nodes", 200, repositories.write_name_patterns),
}


def input_of_size(folder: Path, name: str, size: int) -> Path:
    path = folder / f"{name}-{size}"
    if not path.exists():
        draft = folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        (draft / ".git").mkdir(parents=True)  # Ends the search for configs.
        with contextlib.chdir(draft):
            SERIES[name][2](size)
        draft.rename(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SERIES))
    args = parser.parse_args()
    if unknown := sorted(set(args.names) - set(SERIES)):
        parser.error(f"unknown series: {', '.join(unknown)}")

    print("| what grows | from | to | time | memory |\n|---|---|---|---|---|")
    for name in args.names or SERIES:
        title, size, _ = SERIES[name]
        small, large = (
            measure([args.program.resolve(), "check", input_of_size(args.folder, name, count)], runs=5)
            for count in (size, 10 * size)
        )
        print(
            f"| {title} | {size:,}: {small.seconds * 1000:.0f} ms, {small.mebibytes:.0f} MiB "
            f"| {10 * size:,}: {large.seconds * 1000:.0f} ms, {large.mebibytes:.0f} MiB "
            f"| {large.seconds / small.seconds:.1f} times | {large.mebibytes / small.mebibytes:.1f} times |",
            flush=True,
        )


if __name__ == "__main__":
    main()
