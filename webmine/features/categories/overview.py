"""What the report and the app both show of a taxonomy, with the map of its documents."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from webmine.features.categories.heat import HeatTable, heat_tables
from webmine.features.categories.queries.reading import map_points, typical_examples
from webmine.features.categories.taxonomy import Member, Taxonomy
from webmine.store.database import Collection
from webmine.toolkit.charts import Figure, PageLink, plain
from webmine.toolkit.templating import colour_of

MAP_POINTS = 2500  # SVG stays smooth with this many marks, and WebGL would need eval()


@dataclass(frozen=True)
class TopicSection:
    taxonomy: Taxonomy
    examples: dict[int, list[Member]]
    map: Figure | None
    is_sampled: bool
    heat: list[HeatTable]


def topic_section(collection: Collection, taxonomy: Taxonomy, link: PageLink) -> TopicSection:
    points = map_points(collection, taxonomy, MAP_POINTS)
    units = sum(category.units for category in taxonomy.categories)
    return TopicSection(
        taxonomy,
        typical_examples(collection, taxonomy),
        document_map(taxonomy, points, link) if len(points) > 1 else None,
        is_sampled=units > len(points),
        heat=heat_tables(taxonomy.evaluation.measures["table"]) if taxonomy.evaluation else [],
    )


def document_map(taxonomy: Taxonomy, points: Sequence[Member], link: PageLink) -> Figure | None:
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
                "text": [plain(member.title or member.url) for member in members],
                "customdata": [link(member.page_id, member.url) for member in members],
                "meta": plain(category.name),
                "hovertemplate": "%{text}<br><i>%{meta}</i><extra></extra>",
                "marker": {"color": colour, "size": size, "opacity": 0.8},
            }
        )
        halos.append(halo := _halo(xs, ys, colour))
        name = f"<b>{category.number}</b> {plain(category.name, 30)}"
        labels.append(_label(median(xs), halo["y1"], name, short=f"<b>{category.number}</b>"))
    layout = {
        "xaxis": {"visible": False},
        "yaxis": {"visible": False},
        "annotations": labels,
        "shapes": halos,
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
    }
    return {"data": traces, "layout": layout} if traces else None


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
