"""Trends as charts, in which each point leads to its pages."""

from collections.abc import Callable
from typing import Any

from webmine.features.explore import Criteria
from webmine.features.trends.trends import Series, Trends
from webmine.toolkit.charts import Figure, plain
from webmine.toolkit.templating import colour_of

SearchLink = Callable[[Criteria], str]


def trend_lines(trends: Trends, link: SearchLink) -> Figure:
    """All series in one chart. Within a period they stand side by side, so that no point hides another."""
    traces = []
    for number, series in enumerate(trends.series, 1):
        line = {"color": f"var(--{colour_of(number)})"}
        mode = "lines+markers" if len(trends.labels) < 30 else "lines"
        points = {**_over_time(trends, series, link), "mode": mode, "line": line, "name": plain(series.name)}
        traces += [trace | {"offsetgroup": str(number)} for trace in (points, _spikes(trends, series, link))]
    side_by_side = {
        "scattermode": "group",
        "scattergap": 1 - min(0.8, len(trends.labels) * len(trends.series) / 40),
    }
    return {"data": traces, "layout": {**_time_axes(), **side_by_side, "showlegend": True}}


def trend_bars(trends: Trends, series: Series, number: int, link: SearchLink) -> Figure:
    """One category or term, on a scale of its own."""
    bars = {
        **_over_time(trends, series, link),
        "type": "bar",
        "marker": {"color": f"var(--{colour_of(number)})"},
    }
    return {"data": [bars, _spikes(trends, series, link)], "layout": _time_axes(ticks=5)}


def _over_time(trends: Trends, series: Series, link: SearchLink) -> dict[str, Any]:
    return {
        "x": trends.labels,
        "y": series.counts,
        "customdata": [
            link(trends.criteria(series, place)) if count else None
            for place, count in enumerate(series.counts)
        ],
        "hovertext": [
            f"{count:,} of {total:,}" for count, total in zip(series.counts, trends.totals, strict=True)
        ],
        "hovertemplate": "%{x}: %{hovertext} pages<extra></extra>",
    }


def _spikes(trends: Trends, series: Series, link: SearchLink) -> dict[str, Any]:
    return {
        "x": [trends.labels[spike.place] for spike in series.spikes],
        "y": [spike.count for spike in series.spikes],
        "customdata": [link(trends.criteria(series, spike.place)) for spike in series.spikes],
        "text": [f"{spike.expected:.1f}" for spike in series.spikes],
        "mode": "markers",
        "marker": {"symbol": "triangle-up", "size": 13, "color": "var(--bad)"},
        "hovertemplate": "Spike in %{x}: %{y} pages, %{text} expected<extra></extra>",
        "showlegend": False,
        "cliponaxis": False,
    }


def _time_axes(ticks: int = 10) -> dict[str, Any]:
    return {
        "xaxis": {"type": "category", "nticks": ticks, "showgrid": False},
        "yaxis": {"rangemode": "tozero", "title": {"text": "Pages"}},
    }
