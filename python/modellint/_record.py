"""A JSON object whose keys are attributes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, ClassVar


class Record:
    """Subclasses declare the keys that they know. Any other key is an attribute too, and `record["key"]` reads all."""

    # The keys whose object, or list of objects, becomes a record as well.
    _nested: ClassVar[Mapping[str, type[Record]]] = {}
    _paths: ClassVar[tuple[str, ...]] = ()

    def __init__(self, json: dict[str, Any]) -> None:
        fields = dict(json)
        for key, kind in self._nested.items():
            if (value := json.get(key)) is not None:
                fields[key] = [kind(item) for item in value] if isinstance(value, list) else kind(value)
        for key in self._paths:
            if key in json:
                # As `os.listdir` spells the name, so that `open` finds the file.
                fields[key] = os.fsdecode(bytes.fromhex(json.get(f"{key}_hex", "")) or json[key].encode())
        vars(self).update(fields)
        self._json = json

    def to_dict(self) -> dict[str, Any]:
        """The object as the program wrote it."""
        return self._json

    def __getitem__(self, key: str) -> Any:
        return self._json[key]

    def __contains__(self, key: str) -> bool:
        return key in self._json

    # Python would otherwise iterate by asking for the keys 0, 1 and so on.
    __iter__ = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._json == other._json

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={vars(self)[key]!r}' for key in self._json)})"
