"""What the report and the app both show of the reading lists, with the charts behind their tiers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from webmine.features.reading_lists.results import (
    ReadingList,
    describe_unsearched,
    reading_lists,
    warnings_about,
)
from webmine.store.analyses import load_analysis
from webmine.toolkit.charts import Figure, PageLink, axes, plain

_SCATTER_POINTS = 4000
_TIER_SYMBOLS = {"high": "circle", "average": "diamond", "low": "square"}


@dataclass(frozen=True)
class ReadingSection:
    lists: list[ReadingList]
    method: str | None
    warnings: list[str]
    fit: dict[str, Any] | None
    scatter: Figure | None
    elbow: Figure | None


def reading_section(connection: Connection, collection: str, link: PageLink) -> ReadingSection | None:
    if not (lists := reading_lists(connection, collection)):
        return None
    analysis = load_analysis(connection, collection, "tiers") or {}
    fit = analysis.get("density_fit")
    elbow = _elbow(fit["elbow"]) if fit and len(fit["elbow"]) > 1 else None
    scatter = _rank_and_density(lists, link)
    unsearched = describe_unsearched(connection, collection)
    warnings = [unsearched] * bool(unsearched) + warnings_about(lists) + analysis.get("model_warnings", [])
    return ReadingSection(lists, analysis.get("method"), warnings, fit, scatter, elbow)


def _rank_and_density(lists: Sequence[ReadingList], link: PageLink) -> Figure | None:
    tiered = [
        (entry.keyword, result.rank, result)
        for entry in lists
        for result in entry.results
        if result.rank and result.tier in _TIER_SYMBOLS
    ]
    if not tiered:
        return None
    shown = tiered[:: math.ceil(len(tiered) / _SCATTER_POINTS)]
    # Many results share a rank, so a crowd is spread sideways.
    spread, size, opacity = (0.6, 5, 0.6) if len(shown) > 150 else (0, 11, 0.9)
    traces = []
    for tier in _TIER_SYMBOLS:
        points = [(keyword, rank, result) for keyword, rank, result in shown if result.tier == tier]
        traces.append(
            {
                "name": tier.capitalize(),
                "mode": "markers",
                "x": [round(x + spread * (n * 0.618 % 1 - 0.5), 2) for n, (_, x, _) in enumerate(points)],
                "y": [round(r.density or 0, 2) for _, _, r in points],
                "text": [f"{plain(r.title or r.url)}<br>{plain(k)}, rank {x}" for k, x, r in points],
                "customdata": [link(r.page_id, r.url) for _, _, r in points],
                "hovertemplate": "%{text}, density %{y}%<extra></extra>",
                "cliponaxis": False,
                "marker": {
                    "color": f"var(--{tier})",
                    "symbol": _TIER_SYMBOLS[tier],
                    "size": size,
                    "opacity": opacity,
                },
            }
        )
    step = math.ceil(max(rank for _, rank, _ in shown) / 15)
    layout = axes("Rank in the engine", "Keyword density (%)", dtick=step)
    return {"data": traces, "layout": {**layout, "showlegend": True}}


def _elbow(errors: Sequence[float]) -> Figure:
    ks = list(range(1, len(errors) + 1))
    trace = {
        "x": ks,
        "y": list(errors),
        "mode": "lines+markers",
        "line": {"color": "var(--accent)"},
        "marker": {"size": [13 if k == len(_TIER_SYMBOLS) else 6 for k in ks]},
        "hovertemplate": "k = %{x}: %{y:.1f}<extra></extra>",
        "cliponaxis": False,
    }
    return {"data": [trace], "layout": axes("Number of groups, k", "Sum of squared distances", dtick=1)}
