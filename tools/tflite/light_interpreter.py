"""TFLite's interpreter and schema without the rest of TensorFlow, which would make every fork ten times dearer."""

import importlib
import importlib.util
import sys
import types
from pathlib import Path
from typing import Any
from unittest import mock


def load(name: str) -> Any:
    """Import a module of tensorflow.lite.python, and run none of the packages above it."""
    spec = None if "tensorflow" in sys.modules else importlib.util.find_spec("tensorflow")
    if spec is not None and spec.origin is not None:
        for package in ("tensorflow", "tensorflow.lite", "tensorflow.lite.python"):
            sys.modules[package] = types.ModuleType(package)
            sys.modules[package].__path__ = [str(Path(spec.origin).parent.parent / package.replace(".", "/"))]
        sys.modules["tensorflow.lite.python.metrics"] = mock.Mock()
        sys.modules["tensorflow.python.util.tf_export"] = mock.Mock(tf_export=lambda *_, **__: lambda item: item)
    return importlib.import_module(f"tensorflow.lite.python.{name}")


schema = load("schema_py_generated")
Interpreter = load("interpreter").Interpreter
Resolver = load("interpreter").OpResolverType
