#!/usr/bin/env python3
"""Runs tests, and sorts the files that they write and those of examples/ into a seed folder for each fuzzer.

    make_seeds.py CORPUS TEST_COMMAND...

So no seed is kept in the repository. The exit status is the command's; the seeds are made even if it fails.
"""

import contextlib
import hashlib
import io
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
LARGEST_SEED = 65536
# In the order of kNames in discovery_fuzzer.cc, whose first byte picks one.
DISCOVERY_ENDINGS = (".pb", ".pbtxt", "saved_model.pb", "saved_model.pbtxt", ".meta", "flags.pb", "checkpoint")
ENDINGS = {
    "archive": (".zip", ".tar", ".tar.gz", ".tgz", ".keras"),
    "hdf5": (".h5", ".hdf5"),
    "keras": (".h5", ".hdf5"),
    "checkpoint": (".index", ".ckpt"),
    "canonical_bytes": ("saved_model.pb",),
    "config": (".yaml", "baseline.json"),
    "converter_command": (".sh", ".flags"),
    "server": (".sh", ".config", "config.pbtxt"),
    "tfrecord": ("tf_serving_warmup_requests",),
    "safetensors": (".safetensors", ".safetensors.index.json"),
    "tfjs": ("model.json",),
    "sorted_table": (".index", ".ckpt"),
    "tflite": (".tflite",),
    "vocabulary": (".txt",),
    "large_payloads": (".pb",),
}
RULE_PATHS = (
    b'signature_def["serving_default"].inputs.@key',
    b"graph_def.node[*].attr[*].shape.dim[-1].size",
    b"@name",
)


def field(number: int, body: bytes) -> bytes:
    size, length = len(body), b""
    while size >= 0x80:
        length += bytes([size & 0x7F | 0x80])
        size >>= 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + body


def graph_with_large_constant() -> bytes:
    """No test file is as small and still has a payload that the pre-pass takes out."""
    tensor = b"\x08\x01" + field(4, bytes(16400))
    return field(1, field(1, b"c") + field(2, b"Const") + field(5, field(1, b"value") + field(2, field(8, tensor))))


def seeds_from(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    for fuzzer, endings in ENDINGS.items():
        if name.endswith(endings):
            yield fuzzer, content
    if kinds := [kind for kind, ending in enumerate(DISCOVERY_ENDINGS) if name.endswith(ending)]:
        yield "discovery", bytes([kinds[-1]]) + content
    if name == "config.json":
        yield "keras_config", content
    if name.endswith(".keras") and zipfile.is_zipfile(io.BytesIO(content)):
        with contextlib.suppress(KeyError, zipfile.BadZipFile):
            archive = zipfile.ZipFile(io.BytesIO(content))
            yield "keras_config", archive.read("config.json")
            yield "keras", archive.read("config.json") + b"\0" + archive.read("model.weights.h5")
    if name.endswith(".json") and b'"diagnostics"' in content:
        yield "report", content
    if name.endswith(".h5") and (config := re.search(rb'\{"class_name": [ -~]*\}', content)):
        yield "keras_config", config[0]
    if name.endswith(".meta"):
        yield from (("rule_path", path + b"\n" + content) for path in RULE_PATHS)


def seeds_under(root: Path) -> Iterator[tuple[str, bytes]]:
    for folder, _, names in os.walk(root):
        for path in (Path(folder, name) for name in names):
            if os.access(path, os.R_OK) and path.is_file() and path.stat().st_size <= LARGEST_SEED:
                yield from seeds_from(path.name, path.read_bytes())


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as kept:
        tests = subprocess.run(sys.argv[2:], env=os.environ | {"TMPDIR": kept, "MODELLINT_KEEP": "1"}, check=False)
        seeds = {("large_payloads", graph_with_large_constant()), *seeds_under(EXAMPLES), *seeds_under(Path(kept))}
    for fuzzer, content in seeds:
        seed = Path(sys.argv[1], fuzzer, hashlib.sha1(content).hexdigest())
        seed.parent.mkdir(parents=True, exist_ok=True)
        seed.write_bytes(content)
    return tests.returncode


if __name__ == "__main__":
    sys.exit(main())
