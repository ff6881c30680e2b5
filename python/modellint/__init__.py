"""Checks Keras, TensorFlow, TFLite and safetensors models without loading them.

report = modellint.check("run/model.keras", keras="3.10")
report.raise_for_errors()
"""

import importlib
from typing import TYPE_CHECKING

from ._commands import check, diff, inspect
from ._inventory import File, Graph, Inventory, Model, Port, Signature, Tensor, Values
from ._program import Error, UsageError, find_program, installed_version
from ._report import (
    CheckedModel,
    CheckFailed,
    Diagnostic,
    NotChecked,
    Report,
    Rule,
    Summary,
    TensorChange,
    ValueChanges,
)

__version__ = installed_version()

__all__ = [
    "CheckFailed",
    "CheckedModel",
    "Diagnostic",
    "Error",
    "File",
    "Graph",
    "Inventory",
    "Model",
    "NotChecked",
    "Port",
    "Report",
    "Rule",
    "Signature",
    "Summary",
    "Tensor",
    "TensorChange",
    "UsageError",
    "ValueChanges",
    "Values",
    "check",
    "diff",
    "find_program",
    "inspect",
]

if TYPE_CHECKING:
    from . import keras as keras
else:
    # Keras takes seconds to import, and need not be installed.
    def __getattr__(name: str) -> object:
        if name == "keras":
            return importlib.import_module(".keras", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
