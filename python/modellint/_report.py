"""What `check` and `diff` give. docs/reports.md describes the fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from ._display import MOST_ROWS, counted, element, notebook_block, number, printable, table
from ._program import Error
from ._record import Record

Severity = Literal["error", "warning", "note"]


class Diagnostic(Record):
    """One finding."""

    _paths = ("model", "path", "archive", "stand_in")

    rule: str
    severity: Severity
    message: str
    help: str
    model: str
    path: str
    subject: str
    field: str
    line: int | None
    column: int | None
    fingerprint: str
    subjects: Sequence[str] = ()
    archive: str | None = None
    bulk: bool = False
    stand_in: str | None = None
    excerpt: str | None = None
    caret: int | None = None

    @property
    def location(self) -> str:
        """The path, with the line and column in a text file."""
        return ":".join([self.path, *(str(part) for part in (self.line, self.column) if part)])

    def __str__(self) -> str:
        return printable(f"{self.location}: {self.severity}: {self.message} [{self.rule}]")


class TensorChange(Record):
    name: str
    relative: float | None
    max_abs: float | None
    changed: int
    values: int


class ValueChanges(Record):
    """What `diff(values=True)` says of one model."""

    _nested = {"changed": TensorChange}

    identical: int
    changed: list[TensorChange]
    added: list[str]
    removed: list[str]
    reshaped: list[str]
    unreadable: list[str]

    def __str__(self) -> str:
        others = {key: len(self[key]) for key in ("added", "removed", "reshaped", "unreadable") if self[key]}
        counts = {"identical": self.identical, **others}
        return ", ".join(
            [f"{counted(len(self.changed), 'tensor')} changed", *(f"{n:,} {what}" for what, n in counts.items())]
        )


class CheckedModel(Record):
    _nested = {"values": ValueChanges}
    _paths = ("path",)

    path: str
    kind: str
    suppressed: int = 0
    compared: bool = True
    values: ValueChanges | None = None


class NotChecked(Record):
    _paths = ("path",)

    path: str
    reason: str


class Rule(Record):
    id: str
    severity: Severity
    summary: str
    details: str
    help: str


class Summary(Record):
    models: int
    skipped: int
    excluded: int
    error: int
    warning: int
    note: int
    suppressed: int


class Report(Record):
    """The findings of one run. It is true if it is `ok`."""

    _nested = {
        "diagnostics": Diagnostic,
        "models": CheckedModel,
        "not_checked": NotChecked,
        "rules": Rule,
        "summary": Summary,
    }

    diagnostics: list[Diagnostic]
    models: list[CheckedModel]
    not_checked: list[NotChecked]
    rules: list[Rule]
    summary: Summary
    failed: bool
    shard: str | None = None

    def __init__(self, json: dict[str, Any], notices: Sequence[str] = ()) -> None:
        super().__init__(json)
        self.notices = list(notices)

    @property
    def ok(self) -> bool:
        """Whether nothing is at or above `fail_on`."""
        return not self.failed

    @property
    def errors(self) -> list[Diagnostic]:
        return self._of("error")

    @property
    def warnings(self) -> list[Diagnostic]:
        return self._of("warning")

    @property
    def notes(self) -> list[Diagnostic]:
        return self._of("note")

    def raise_for_errors(self) -> None:
        """Raises `CheckFailed` if there is an error, or anything else at or above `fail_on`."""
        if self.failed or self.errors:
            raise CheckFailed(self)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        diagnostics = self._worst_first()
        lines = [str(diagnostic) for diagnostic in diagnostics[:MOST_ROWS]]
        if len(diagnostics) > MOST_ROWS:
            lines.append(f"And {len(diagnostics) - MOST_ROWS:,} more.")
        return "\n".join([*lines, *map(printable, self._closing_lines())])

    def __repr__(self) -> str:
        return f"<Report: {self._verdict()}>"

    def _repr_html_(self) -> str:
        rows = [
            (found.severity, found.rule, found.location, found.message, found.help) for found in self._worst_first()
        ]
        findings = table(("severity", "rule", "path", "message", "help"), rows)
        changes = [
            (model.path, one.name, *map(number, (one.relative, one.max_abs, one.changed, one.values)))
            for model in self.models
            if model.values
            for one in model.values.changed
        ]
        values = table(("model", "tensor", "relative", "max_abs", "changed", "values"), changes)
        return notebook_block([findings, values, *(element("p", line) for line in self._closing_lines())])

    def _of(self, severity: Severity) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == severity]

    def _worst_first(self) -> list[Diagnostic]:
        return self.errors + self.warnings + self.notes

    def _closing_lines(self) -> list[str]:
        unchecked = [f"Not checked: {entry.path}: {entry.reason}" for entry in self.not_checked[:MOST_ROWS]]
        values = [f"{model.path}: {model.values}" for model in self.models if model.values]
        return [*self.notices, *values[:MOST_ROWS], *unchecked, f"{self._verdict()}."]

    def _verdict(self) -> str:
        summary = self.summary
        counts = {"error": summary.error, "warning": summary.warning, "note": summary.note}
        found = ", ".join(counted(count, severity) for severity, count in counts.items() if count)
        models = sum(model.compared for model in self.models)
        verdict = (
            f"{found or 'No problems'} in {counted(models, 'model')}" if found or models else "No model was checked"
        )
        apart = {"suppressed": summary.suppressed, "excluded": summary.excluded, "not checked": len(self.not_checked)}
        asides = ", ".join(f"{count:,} {what}" for what, count in apart.items() if count)
        return f"{verdict} ({asides})" if asides else verdict


class CheckFailed(Error):
    """Raised by `Report.raise_for_errors`. The message lists the findings."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report
