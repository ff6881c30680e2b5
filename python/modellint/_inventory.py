"""What `inspect` gives. docs/models.md describes the fields."""

from __future__ import annotations

from ._display import counted, element, notebook_block, number, table
from ._record import Record


class File(Record):
    _paths = ("path",)

    path: str
    bytes: int


class Port(Record):
    """An input or an output."""

    name: str
    dtype: str | None
    shape: list[int] | None
    encoding: str
    tensors: list[str]
    position: int | None = None
    quantization: dict[str, float] | None = None


class Signature(Record):
    _nested = {"inputs": Port, "outputs": Port}

    name: str
    method: str | None
    inputs: list[Port]
    outputs: list[Port]


class Graph(Record):
    _nested = {"signatures": Signature, "placeholders": Port}

    tags: list[str]
    written_by: str | None
    signatures: list[Signature]
    placeholders: list[Port]
    nodes: int
    functions: int
    ops: dict[str, int]
    oldest_release: str | None
    limiting_ops: list[str]
    unknown_ops: list[str]
    op_versions: dict[str, list[int]] | None = None
    arena_bytes_at_least: int | None = None


class Values(Record):
    """The statistics of a tensor. The first four are `None` if no value is finite."""

    min: float | None
    max: float | None
    mean: float | None
    std: float | None
    zeros: int
    nan: int
    inf: int
    histogram: list[int]


class Tensor(Record):
    _nested = {"values": Values}

    name: str
    variable: str | None
    role: str
    dtype: str | None
    shape: list[int] | None
    bytes: int
    slices: list[str]
    values: Values | None = None


class Model(Record):
    _nested = {"files": File, "graphs": Graph, "tensors": Tensor, "constants": Tensor}
    _paths = ("path",)

    path: str
    kind: str
    message: str | None
    bytes: int
    parameters: int
    optimizer_bytes: int
    duplicate_bytes: int
    files: list[File]
    graphs: list[Graph]
    tensors: list[Tensor]
    constants: list[Tensor]
    problems: list[str]

    def __repr__(self) -> str:
        return f"<Model {self.path!r}: {self.kind}, {counted(len(self.tensors), 'tensor')}>"

    def _repr_html_(self) -> str:
        ports = [
            (signature.name, role, port.name, *_type_cells(port))
            for graph in self.graphs
            for signature in graph.signatures
            for role, listed in (("input", signature.inputs), ("output", signature.outputs))
            for port in listed
        ]
        statistics = ("min", "max", "mean", "std", "nan", "inf") if any(one.values for one in self.tensors) else ()
        tensors = [
            (
                one.name,
                *_type_cells(one),
                number(one.bytes),
                *(number(getattr(one.values, key, None)) for key in statistics),
            )
            for one in self.tensors
        ]
        return notebook_block(
            [
                element("p", f"{self.path}: {self.kind}, {counted(self.bytes, 'byte')}"),
                *(element("p", f"Read only in part: {problem}") for problem in self.problems),
                table(("signature", "role", "name", "dtype", "shape"), ports),
                table(("tensor", "dtype", "shape", "bytes", *statistics), tensors),
            ]
        )


class Inventory(Record):
    """What some models hold. It is true if it is `ok`."""

    _nested = {"models": Model}

    models: list[Model]

    @property
    def ok(self) -> bool:
        """Whether every model could be read whole."""
        return not any(model.problems for model in self.models)

    def __bool__(self) -> bool:
        return self.ok

    def _repr_html_(self) -> str:
        if len(self.models) == 1:
            return self.models[0]._repr_html_()
        rows = [
            (model.path, model.kind, number(len(model.tensors)), number(model.bytes), "; ".join(model.problems))
            for model in self.models
        ]
        return notebook_block([table(("model", "kind", "tensors", "bytes", "problems"), rows)])


def _type_cells(typed: Port | Tensor) -> tuple[str, str]:
    return typed.dtype or "?", "?" if typed.shape is None else str(typed.shape)
