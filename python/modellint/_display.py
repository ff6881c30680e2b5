"""Text and HTML in which a name from a model stays text."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence

MOST_ROWS = 100


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # A byte of a path that is not UTF-8.
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character if character.isprintable() else ascii(character)[1:-1]


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(map(_escaped, text))


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def element(tag: str, text: str) -> str:
    return f'<{tag} style="text-align: left">{html.escape(printable(text))}</{tag}>'


def table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(element(tag, cell) for cell in cells)}</tr>"

    if not rows:
        return ""
    body = "".join(row("td", cells) for cells in rows[:MOST_ROWS])
    rest = element("p", f"And {len(rows) - MOST_ROWS:,} more.") if len(rows) > MOST_ROWS else ""
    return f"<table><thead>{row('th', heads)}</thead><tbody>{body}</tbody></table>{rest}"


def notebook_block(parts: Iterable[str]) -> str:
    # Without these classes, MathJax 2 and 3 would typeset what a name holds between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
