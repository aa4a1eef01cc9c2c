"""The 3 x 4 table of an evaluation, shaded as a heat map."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

_SHADES = 5  # .heat0 to .heat4 in base.css


@dataclass(frozen=True)
class HeatTable:
    title: str
    advice: str
    columns: list[str]
    rows: dict[str, list[tuple[float | None, int]]]  # by weighting: each value with its shade


def heat_tables(cells: list[dict[str, Any]]) -> list[HeatTable]:
    """Entropy, purity and NMI where there were true labels; else the silhouette."""
    if not any(cell["agreement"] for cell in cells):
        return [_table("Silhouette", cells, [cell["silhouette"] for cell in cells])] if cells else []
    return [
        _table(title, cells, [(cell["agreement"] or {}).get(title.lower()) for cell in cells])
        for title in ("Entropy", "Purity", "NMI")
    ]


def _table(title: str, cells: list[dict[str, Any]], values: list[float | None]) -> HeatTable:
    sign, advice = (-1, "lower is better") if title == "Entropy" else (1, "higher is better")
    merits = [sign * value for value in values if value is not None] or [0]
    worst, span = min(merits), max(merits) - min(merits)
    rows = defaultdict(list)
    for cell, value in zip(cells, values, strict=True):
        shade = 0 if value is None or not span else int((sign * value - worst) / span * (_SHADES - 1) + 0.02)
        rows[cell["weighting"]].append((value, shade))
    return HeatTable(title, advice, list(dict.fromkeys(cell["measure"] for cell in cells)), dict(rows))
