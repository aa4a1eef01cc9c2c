"""Plotly figures as plain data. charts.js draws them, and fills in the style sheet's colours."""

import html
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import TYPE_CHECKING, Any

from webmine.features.explore import TIERS, Criteria
from webmine.toolkit.templating import colour_of

if TYPE_CHECKING:
    from webmine.features.categories import Member, Taxonomy
    from webmine.features.reading_lists import ReadingList
    from webmine.features.trends import Series, Trends

# SVG stays smooth with this many marks, and WebGL would need eval().
MAP_POINTS = 2500
_SCATTER_POINTS = 4000
Figure = dict[str, Any]
PageLink = Callable[[int | None, str], str | None]  # from a page's id and URL to where a click leads
SearchLink = Callable[[Criteria], str]
_TIER_SYMBOLS = {"high": "circle", "average": "diamond", "low": "square"}


def rank_and_density(lists: "Sequence[ReadingList]", link: PageLink) -> Figure | None:
    tiered = [
        (entry.keyword, result.rank, result)
        for entry in lists
        for result in entry.results
        if result.rank and result.tier in TIERS
    ]
    if not tiered:
        return None
    shown = tiered[:: math.ceil(len(tiered) / _SCATTER_POINTS)]
    # Many results share a rank, so a crowd is spread sideways.
    spread, size, opacity = (0.6, 5, 0.6) if len(shown) > 150 else (0, 11, 0.9)
    traces = []
    for tier in TIERS:
        points = [(keyword, rank, result) for keyword, rank, result in shown if result.tier == tier]
        traces.append(
            {
                "name": tier.capitalize(),
                "mode": "markers",
                "x": [round(x + spread * (n * 0.618 % 1 - 0.5), 2) for n, (_, x, _) in enumerate(points)],
                "y": [round(r.density or 0, 2) for _, _, r in points],
                "text": [f"{_plain(r.title or r.url)}<br>{_plain(k)}, rank {x}" for k, x, r in points],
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
    axes = _axes("Rank in the engine", "Keyword density (%)", dtick=step)
    return {"data": traces, "layout": {**axes, "showlegend": True}}


def elbow(errors: Sequence[float]) -> Figure:
    ks = list(range(1, len(errors) + 1))
    trace = {
        "x": ks,
        "y": list(errors),
        "mode": "lines+markers",
        "line": {"color": "var(--accent)"},
        "marker": {"size": [13 if k == len(TIERS) else 6 for k in ks]},
        "hovertemplate": "k = %{x}: %{y:.1f}<extra></extra>",
        "cliponaxis": False,
    }
    return {"data": [trace], "layout": _axes("Number of groups, k", "Sum of squared distances", dtick=1)}


def harvest(points: Sequence[tuple[int, float]]) -> Figure:
    trace = {
        "x": [fetched for fetched, _ in points],
        "y": [round(rate, 4) for _, rate in points],
        "mode": "lines" if len(points) > 1 else "markers",
        "line": {"color": "var(--accent)"},
        "hovertemplate": "%{y:.0%} of the first %{x:,}<extra></extra>",
    }
    layout = _axes("Pages fetched", "On topic")
    layout["yaxis"] |= {"tickformat": ".0%", "range": [0, 1.03]}
    return {"data": [trace], "layout": layout}


def document_map(taxonomy: "Taxonomy", points: "Sequence[Member]", link: PageLink) -> Figure | None:
    by_category = defaultdict(list)
    for point in points:
        by_category[point.category].append(point)
    size = 10 if len(points) < 150 else 7 if len(points) < 1000 else 5
    is_upright = _extent(point.y for point in points) > _extent(point.x for point in points)
    traces, halos, labels = [], [], []
    for category in taxonomy.categories:
        if not (members := by_category[category.number]):
            continue
        xs, ys = [round(m.x, 4) for m in members], [round(m.y, 4) for m in members]
        if is_upright:  # screens are wide
            xs, ys = ys, xs
        colour = f"var(--{colour_of(category.number)})"
        traces.append(
            {
                "mode": "markers",
                "x": xs,
                "y": ys,
                "text": [_plain(member.title or member.url) for member in members],
                "customdata": [link(member.page_id, member.url) for member in members],
                "meta": _plain(category.name),
                "hovertemplate": "%{text}<br><i>%{meta}</i><extra></extra>",
                "marker": {"color": colour, "size": size, "opacity": 0.8},
            }
        )
        halos.append(halo := _halo(xs, ys, colour))
        name = f"<b>{category.number}</b> {_plain(category.name, 30)}"
        labels.append(_label(median(xs), halo["y1"], name, short=f"<b>{category.number}</b>"))
    layout = {
        "xaxis": {"visible": False},
        "yaxis": {"visible": False},
        "annotations": labels,
        "shapes": halos,
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
    }
    return {"data": traces, "layout": layout} if traces else None


def trend_lines(trends: "Trends", link: SearchLink) -> Figure:
    """All series in one chart. Within a period they stand side by side, so that no point hides another."""
    traces = []
    for number, series in enumerate(trends.series, 1):
        line = {"color": f"var(--{colour_of(number)})"}
        mode = "lines+markers" if len(trends.labels) < 30 else "lines"
        points = {**_over_time(trends, series, link), "mode": mode, "line": line, "name": _plain(series.name)}
        traces += [trace | {"offsetgroup": str(number)} for trace in (points, _spikes(trends, series, link))]
    side_by_side = {
        "scattermode": "group",
        "scattergap": 1 - min(0.8, len(trends.labels) * len(trends.series) / 40),
    }
    return {"data": traces, "layout": {**_time_axes(), **side_by_side, "showlegend": True}}


def trend_bars(trends: "Trends", series: "Series", number: int, link: SearchLink) -> Figure:
    """One category or term, on a scale of its own."""
    bars = {
        **_over_time(trends, series, link),
        "type": "bar",
        "marker": {"color": f"var(--{colour_of(number)})"},
    }
    return {"data": [bars, _spikes(trends, series, link)], "layout": _time_axes(ticks=5)}


def _over_time(trends: "Trends", series: "Series", link: SearchLink) -> dict[str, Any]:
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


def _spikes(trends: "Trends", series: "Series", link: SearchLink) -> dict[str, Any]:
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


def _axes(x_title: str, y_title: str, **x_options: Any) -> dict[str, Any]:
    return {
        "xaxis": {"title": {"text": x_title}, "showgrid": False, **x_options},
        "yaxis": {"title": {"text": y_title}, "rangemode": "tozero"},
    }


def _extent(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[-1] - ordered[0]


def _halo(xs: list[float], ys: list[float], colour: str) -> dict[str, Any]:
    """A faint disc behind most of a category's marks. A few strays do not widen it."""
    x, y = median(xs), median(ys)
    distances = sorted(math.hypot(other_x - x, other_y - y) for other_x, other_y in zip(xs, ys, strict=True))
    radius = 1.15 * distances[int(0.8 * (len(distances) - 1) + 0.5)]
    box = {"x0": x - radius, "x1": x + radius, "y0": y - radius, "y1": y + radius}
    look = {"fillcolor": colour, "opacity": 0.09, "line": {"width": 0}, "layer": "below"}
    return {"type": "circle", **box, **look}


def _label(x: float, y: float, text: str, short: str) -> dict[str, Any]:
    """On a narrow screen, charts.js shows the name in place of the text."""
    return {"x": x, "y": y, "text": text, "name": short, "yanchor": "bottom", "yshift": 3}


def _plain(text: str, width: int = 70) -> str:
    """Plotly reads some HTML in its texts."""
    return html.escape(text if len(text) <= width else text[: width - 1].rstrip() + "…", quote=False)
