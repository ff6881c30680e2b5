#!/usr/bin/env python3
"""Add tables of dump_keras.py to formats/keras/releases.txt, which the program embeds.

    pack_tables.py formats/keras/releases.txt TABLE.json...

The first line lists the releases. Each other line is a key and its words. A word holds for the releases of the last
mask before it, such as `#ff8`, whose lowest bit is the first release.

    layers.Dense            a class: its arguments (`!` if required), `@` and its module, `+exact` if it takes no others
    keras.layers.Dense      a public name: the key of its class
    h5.AvgPool2D            a name that the .h5 loader knows: the key of its class
    op.keras.src.ops.nn.Elu an operation: `+` and its arguments
    get:losses, h5:losses   the names of functions
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Facts = set[tuple[str, str]]


def facts_of(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, entry in table["classes"].items():
        exact = ["+exact"] if entry["probed"] and not entry["swallows"] else []
        for word in [f"@{entry['defined']}", *exact, *(f"!{name}" for name in entry["required"]), *entry["optional"]]:
            yield key, word
        for name in entry["exported"]:
            yield name, key
    for name in table["h5_layers"]:
        yield f"h5.{name}", f"layers.{table['aliases'].get(name, name)}"
    for name, arguments in table["operations"].items():
        for word in ["+", *arguments]:
            yield f"op.{name}", word
    for space, lists in table["functions"].items():
        for way, names in lists.items():
            for name in names:
                yield f"{way}:{space}", name


def unpack(text: str) -> dict[str, Facts]:
    head, *lines = text.splitlines()
    releases: dict[str, Facts] = {name: set() for name in head.split()}
    for key, *words in map(str.split, lines):
        mask = 0
        for word in words:
            if word.startswith("#"):
                mask = int(word[1:], 16)
                continue
            for bit, facts in enumerate(releases.values()):
                if mask >> bit & 1:
                    facts.add((key, word))
    return releases


def pack(releases: dict[str, Facts]) -> str:
    names = sorted(releases, key=lambda name: [int(part) for part in name.split(".")])
    masks: dict[tuple[str, str], int] = defaultdict(int)
    for bit, name in enumerate(names):
        for fact in releases[name]:
            masks[fact] |= 1 << bit
    rows: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (key, word), mask in sorted(masks.items()):
        rows[key][mask].append(word)
    lines = [
        " ".join([key, *(f"#{mask:x} {' '.join(row[mask])}" for mask in sorted(row))]) for key, row in rows.items()
    ]
    return "\n".join([" ".join(names), *lines, ""])


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    packed = Path(sys.argv[1])
    releases = unpack(packed.read_text()) if packed.exists() else {}
    for path in sys.argv[2:]:
        table = json.loads(Path(path).read_text())
        releases[".".join(table["version"].split(".")[:2])] = set(facts_of(table))
    packed.write_text(pack(releases))


if __name__ == "__main__":
    main()
