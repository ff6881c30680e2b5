#!/usr/bin/env python3
"""Compares `inspect --values` and `diff --values` with NumPy, on checkpoints, HDF5, safetensors and TFLite files.

    compare_values.py PROGRAM MODEL...          the statistics of each tensor
    compare_values.py PROGRAM --diff OLD NEW    the changes

Run it with the Python that has TensorFlow. Exits 1 if a figure differs, or if nothing could be compared.
"""

import argparse
import io
import json
import math
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import tensorflow as tf

Reader = Callable[[str], Any]
BINS = 32
TOLERANCE = 1e-9
SAFETENSORS_TYPES = {"F64": "f8", "F32": "f4", "F16": "f2", "BF16": tf.bfloat16.as_numpy_dtype, "I64": "i8", "I8": "i1"}


def safetensors_reader(path: Path) -> Reader:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(length))
    data = np.memmap(path, mode="r", offset=8 + length)
    return lambda name: data[slice(*header[name]["data_offsets"])].view(SAFETENSORS_TYPES[header[name]["dtype"]])


def reader_of(path: Path) -> Reader:
    if path.suffix == ".safetensors":
        return safetensors_reader(path)
    if path.suffix == ".tflite":
        interpreter = tf.lite.Interpreter(str(path))
        indexes = {tensor["name"]: tensor["index"] for tensor in interpreter.get_tensor_details()}
        return lambda name: interpreter.get_tensor(indexes[name])
    if path.suffix in (".keras", ".h5"):
        file = h5py.File(
            io.BytesIO(zipfile.ZipFile(path).read("model.weights.h5")) if path.suffix == ".keras" else path
        )
        return lambda name: file[name if name in file else f"model_weights/{name}"][()]
    reader: Reader = tf.train.load_checkpoint(str(path / "variables/variables" if path.is_dir() else path)).get_tensor
    return reader


def as_doubles(stored: Any) -> Any:
    array = np.asarray(stored).ravel()
    return (array.view(array.real.dtype) if np.iscomplexobj(array) else array).astype(np.float64)


def statistics(stored: Any) -> dict[str, Any]:
    numbers = as_doubles(stored)
    finite = numbers[np.isfinite(numbers)]
    counts = {"zeros": (numbers == 0).sum(), "nan": np.isnan(numbers).sum(), "inf": np.isinf(numbers).sum()}
    if finite.size == 0:
        return counts
    spread = {"mean": finite.mean(), "std": finite.std(), "histogram": np.histogram(finite, BINS)[0].tolist()}
    return {"min": finite.min(), "max": finite.max(), **spread, **counts}


def change(before: Any, after: Any) -> dict[str, Any]:
    old, new = as_doubles(before), as_doubles(after)
    length = np.linalg.norm(new - old)
    relative = length / (np.linalg.norm(old) or length)
    return {"relative": relative, "max_abs": np.abs(new - old).max(), "changed": (old != new).sum()}


def agree(name: str, ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    slack = TOLERANCE * theirs.get("std", 0)
    differing = [
        key
        for key, figure in theirs.items()
        if ours[key] != figure
        and not (isinstance(figure, float) and math.isclose(ours[key], figure, rel_tol=TOLERANCE, abs_tol=slack))
    ]
    for key in differing:
        print(f"{name}: {key} is {ours[key]}, and for NumPy {theirs[key]}")
    return not differing


def model_report(program: Path, command: str, *paths: Path) -> Any:
    words: list[str | Path] = [program, command, "--values", "--no-config", "--format", "json", *paths]
    return json.loads(subprocess.run(words, capture_output=True, check=False).stdout)["models"][0]


def compare_statistics(program: Path, path: Path) -> list[bool]:
    read = reader_of(path)
    tensors = [tensor for tensor in model_report(program, "inspect", path)["tensors"] if tensor["values"]]
    return [agree(f"{path}: {one['name']}", one["values"], statistics(read(one["name"]))) for one in tensors]


def compare_changes(program: Path, old: Path, new: Path) -> list[bool]:
    read_old, read_new = reader_of(old), reader_of(new)
    keys = {one["variable"] or one["name"]: one["name"] for one in model_report(program, "inspect", new)["tensors"]}
    changed = model_report(program, "diff", old, new)["values"]["changed"]
    pairs = [(keys[one["name"]], one) for one in changed]
    return [agree(key, ours, change(read_old(key), read_new(key))) for key, ours in pairs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("models", type=Path, nargs="*")
    parser.add_argument("--diff", type=Path, nargs=2)
    args = parser.parse_args()
    results = [result for path in args.models for result in compare_statistics(args.program, path)]
    if args.diff:
        results += compare_changes(args.program, *args.diff)
    print(f"{sum(results)} of {len(results)} tensors agree")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
