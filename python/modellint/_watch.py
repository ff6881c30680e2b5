"""Tells which files were written since the last look."""

from __future__ import annotations

import contextlib
import glob
import os
import re
from collections.abc import Iterator


class Watch:
    """Watches a folder, a file or a checkpoint prefix, which need not exist yet. `{epoch}` matches anything."""

    def __init__(self, path: str) -> None:
        self._pattern = re.sub(r"\{[^{}]*\}", "*", glob.escape(path))
        self._stamps = self._take_stamps()

    def written(self) -> list[str]:
        before, self._stamps = self._stamps, self._take_stamps()
        return sorted(path for path, stamp in self._stamps.items() if before.get(path) != stamp)

    def _files(self) -> Iterator[str]:
        for path in glob.glob(self._pattern) + glob.glob(f"{self._pattern}.index"):
            if os.path.isdir(path):
                yield from (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
            else:
                yield path

    def _take_stamps(self) -> dict[str, tuple[int, int, int]]:
        stamps = {}
        for path in self._files():
            with contextlib.suppress(FileNotFoundError):  # A run removes its old checkpoints.
                status = os.stat(path)
                stamps[path] = (status.st_ino, status.st_size, status.st_mtime_ns)
        return stamps
