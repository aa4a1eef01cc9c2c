"""Items as a screen shows them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import fmean
from typing import Any, NamedTuple

from webmine.features.tables.hooks import update_items
from webmine.features.tables.listing import Field, Listing
from webmine.features.tables.queries.reading import Choice, choose_items, listing_sizes, load_listings
from webmine.files.values import ColumnType, as_text
from webmine.store.database import Collection
from webmine.toolkit.charts import Figure, plain

_SHORT, _LONG = 16, 60  # mean characters of a column's values
_SAMPLE_LISTINGS, _SAMPLE_ROWS = 3, 5
_CHARTS = 4


class Shown(NamedTuple):
    """A column of the table on the screen."""

    place: int
    field: Field
    type: ColumnType
    shape: str  # "number", "short", "medium" or "long"


class Sample(NamedTuple):
    listing: Listing
    columns: list[Shown]
    rows: Sequence[Any]
    size: int


def shown_columns(listing: Listing, rows: Sequence[Any]) -> list[Shown]:
    """The title comes first."""
    columns = []
    for place, one, kind in sorted(listing.shown, key=lambda shown: shown[1].name != listing.learnt["title"]):
        texts = [as_text(row.written[one.name]) for row in rows if one.name in row.written] or [""]
        length = fmean(_SHORT if text.startswith("http") else len(text) for text in texts)
        shape = "short" if length <= _SHORT else "long" if length > _LONG else "medium"
        columns.append(Shown(place, one, kind, "number" if kind.is_number else shape))
    return columns


def sample_items(collection: Collection) -> list[Sample]:
    """The first rows of the largest listings that the stored pages give, as a trial shows them."""
    update_items(collection)
    samples = []
    with collection.read() as connection:
        listings = {listing.id: listing for listing in load_listings(connection, collection.name)}
        for listing_id, size in listing_sizes(connection, collection.name).most_common(_SAMPLE_LISTINGS):
            rows, _ = choose_items(connection, listing := listings[listing_id], Choice(), _SAMPLE_ROWS, 0)
            samples.append(Sample(listing, shown_columns(listing, rows), rows, size))
    return samples


def number_charts(
    listing: Listing, item: Any, history: Sequence[Any], until: float
) -> list[tuple[str, Figure]]:
    """A line in steps for each number that has changed."""
    charts = []
    for _, one, kind in listing.shown:
        if kind.is_number and (changes := [change for change in history if change["name"] == one.name]):
            times = [item.first_seen, *(change["at"] for change in changes), item.gone_at or until]
            written = [changes[0]["written"][0], *(change["written"][1] for change in changes)]
            charts.append((one.label, _steps(kind, times, [*written, written[-1]])))
    return charts[:_CHARTS]


def _steps(kind: ColumnType, times: list[float], written: list[Any]) -> Figure:
    line = {
        "x": [datetime.fromtimestamp(at, UTC).astimezone().strftime("%Y-%m-%d %H:%M:%S") for at in times],
        "y": [kind.read(value).value for value in written],
        "text": [plain(as_text(value)) for value in written],
        "mode": "lines+markers",
        "line": {"shape": "hv", "color": "var(--accent)"},
        "marker": {"size": [7] * (len(times) - 1) + [0]},
        "hovertemplate": "%{x}: %{text}<extra></extra>",
        "cliponaxis": False,
    }
    return {"data": [line], "layout": {"xaxis": {"type": "date", "showgrid": False, "nticks": 5}}}
