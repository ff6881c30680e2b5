"""A Keras callback that checks each checkpoint as it is written. Only this module imports Keras."""

from __future__ import annotations

import logging
import os
import time
from typing import Any

import keras

from ._commands import AnyPath, check
from ._program import Error
from ._report import Report
from ._watch import Watch

__all__ = ["Callback"]

_log = logging.getLogger("modellint")

# A look at the files that takes longer than this many seconds is not repeated after every batch,
_SLOW_LOOK = 0.02
# but only after this many times as long.
_PAUSE_FACTOR = 50


class Callback(keras.callbacks.Callback):
    """Checks what a training run writes to `path`, and logs the findings. List it after the callback that saves.

    Args:
        path: A folder, or the `filepath` of a `ModelCheckpoint`, placeholders and all.
        stop_on_nan: Whether to stop the run at the first checkpoint that holds a NaN.
        **options: Those of `modellint.check`.

    Attributes:
        reports: A report for each time that the last run wrote checkpoints.
        stopped: Whether this callback stopped the last run.
    """

    def __init__(self, path: AnyPath, *, stop_on_nan: bool = False, **options: Any) -> None:
        super().__init__()
        self.path = os.fsdecode(path)
        if "://" in self.path:
            raise ValueError(f"cannot watch {self.path}: modellint reads only local files")
        if stop_on_nan and options.get("no_weights"):
            raise ValueError("stop_on_nan needs the weights, which no_weights leaves unread")
        self.stop_on_nan = stop_on_nan
        self.reports: list[Report] = []
        self.stopped = False
        # Logs and the like are written beside checkpoints.
        self._options: dict[str, Any] = {**options, "allow_empty": True}
        # A bad option raises now, and not after the first epoch.
        check([], **self._options)

    def on_train_begin(self, logs: object = None) -> None:
        self.reports = []
        self.stopped = False
        self._watch = Watch(self.path)
        self._next_look = 0.0

    def on_train_batch_end(self, batch: int, logs: object = None) -> None:
        if time.monotonic() >= self._next_look:
            self._check_written()

    def on_epoch_end(self, epoch: int, logs: object = None) -> None:
        self._check_written()

    # These two catch what a later callback of the list wrote.
    def on_epoch_begin(self, epoch: int, logs: object = None) -> None:
        self._check_written()

    def on_train_end(self, logs: object = None) -> None:
        self._check_written()
        if not self.reports:
            _log.warning("modellint checked nothing: the run wrote no checkpoint that it reads to %s", self.path)

    def _check_written(self) -> None:
        start = time.monotonic()
        written = self._watch.written()
        took = time.monotonic() - start
        self._next_look = start + took * _PAUSE_FACTOR if took > _SLOW_LOOK else 0.0
        if not written:
            return
        try:
            report = check(written, **self._options)
        except Error as error:
            # No reason to lose the run.
            _log.error("modellint could not check %s: %s", ", ".join(written), error)
            return
        if report.models or report.diagnostics:
            self._take(report)

    def _take(self, report: Report) -> None:
        self.reports.append(report)
        _log.log(logging.WARNING if report.errors or report.warnings or report.failed else logging.INFO, "%s", report)
        if self.stop_on_nan and not self.stopped and any(found.rule == "weights/nan" for found in report.diagnostics):
            _log.warning("modellint stops the run: a checkpoint holds a NaN")
            self.model.stop_training = self.stopped = True
