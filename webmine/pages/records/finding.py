"""Find the records of a listing: search results, product cards, the rows of a table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webmine.pages.content.main_text import TextRoles
from webmine.pages.document import Record
from webmine.pages.markup.dom import CELL, LINE, Dom, Flags, running_total
from webmine.pages.markup.tables import is_heading_row
from webmine.pages.records.cells import RecordRange, read_entries
from webmine.pages.records.columns import align
from webmine.pages.records.layouts import has_only_headings, layout_of
from webmine.pages.records.listed import Listed, read_listed
from webmine.pages.records.region_features import region_features
from webmine.pages.records.regions import Regions, class_stem, propose_regions, tag_paths
from webmine.pages.trees import Trees, load_trees

_LISTING_PROBABILITY = 0.35
_SHAPES_COMPARED = 5
_RAREST_FIELD = 0.02  # the share of a page's records that a column of text must fill
_FURTHER_RANK = 0.45  # what a second region of a page must reach
_LONG_PARAGRAPH, _LONG_PROSE = 120, 1_000  # characters


@dataclass(frozen=True, slots=True)
class RecordModels:
    ranker: Trees  # how well a region's records would match the true ones, if the page is a listing
    gate: Trees  # whether the best region is a listing, or only part of an article or a menu

    def choose(self, regions: Regions, rows: NDArray) -> list[int]:
        """The regions that are content, in page order. None of them overlap."""
        is_listing = self.gate.probability(rows) >= _LISTING_PROBABILITY
        if not is_listing.any():
            return []
        ranks = self.ranker.score(rows)
        opening, closing = regions.text_ranges()
        chosen: list[int] = []
        for region in np.argsort(-ranks, kind="stable").tolist():
            if chosen and ranks[region] < _FURTHER_RANK:
                break
            if any(opening[other] < closing[region] and opening[region] < closing[other] for other in chosen):
                continue
            if not is_listing[region]:
                break
            chosen.append(region)
        return sorted(chosen, key=lambda region: opening[region])


def describe_regions(dom: Dom, roles: TextRoles) -> tuple[Regions, NDArray] | None:
    """The page's proposed regions with their features, or None where nothing repeats."""
    paths = tag_paths(dom)
    regions = propose_regions(dom, paths, roles.furniture)
    if regions is None:
        return None
    # A bare cell is a field, however many of them a wide table has.
    is_cell = (dom.breaks[regions.start] == CELL) & (regions.end == regions.start + 1)
    kept = np.flatnonzero(~np.logical_and.reduceat(is_cell, regions.first))
    return (regions.select(kept), region_features(dom, roles, paths, regions)[kept]) if len(kept) else None


def is_prose(dom: Dom, roles: TextRoles) -> bool:
    """Whether much of the main text is long paragraphs in a row. Such a page is not searched for records."""
    before = running_total(dom.chars * (roles.content & ~dom.in_link))
    paragraphs = dom.has_tag(["p"]).nonzero()[0]
    start, end = dom.text_start[paragraphs], dom.text_end[paragraphs]
    size = before[end] - before[start]
    # A search result may be a <p> too, but one of several lines, or one that opens with its link.
    lines = running_total(dom.gaps >= LINE)
    is_long = (size >= _LONG_PARAGRAPH) & (lines[end] - lines[start] == 1)
    is_long[is_long] = ~dom.in_link[start[is_long]]
    least, parents = max(_LONG_PROSE, before[-1] / 3), dom.parent[paragraphs]
    if roles.is_article:  # whose paragraphs may lie in many sections, between headings and pictures
        return bool(np.bincount(parents, size * is_long)[np.bincount(parents, is_long) > 1].sum() > least)
    follows = is_long[1:] & is_long[:-1] & (paragraphs[1:] == dom.end[paragraphs[:-1]])
    if not follows.any():
        return False
    in_run = np.append(follows, False) | np.append(False, follows)
    return bool(np.bincount(parents, size * in_run).max() > least)


def find_records(
    dom: Dom, roles: TextRoles, base_url: str = "", left_out: Flags | None = None
) -> tuple[list[Record], list[Listed]]:
    """The records of a listing, in page order, and all that lies in their layouts; none for an article.

    Addresses are joined to `base_url`. A record with any text that `left_out` flags is not given.
    """
    if is_prose(dom, roles) or not (described := describe_regions(dom, roles)):
        return [], []
    regions, rows = described
    models = RecordModels(load_trees("region_ranker"), load_trees("listing_gate"))
    records, by_layout, read = [], {}, {}
    for number, region in enumerate(models.choose(regions, rows)):
        runs = record_runs(dom, regions, region)
        if left_out is not None:
            runs = [run for run in runs if not left_out[run.text_start : run.text_end].any()]
        entries = read[tuple(runs)] = read_entries(dom, runs, base_url)
        columns = align(entries, {}, _RAREST_FIELD)
        layout, by_layout[layout] = layout_of(dom, runs)
        for place, run in enumerate(runs):
            fields = {name: column.values.get(place, "") for name, column in columns.items()}
            records.append(Record(dom.text_between(run.text_start, run.text_end), number, fields, layout))
    return records, list(read_listed(dom, base_url, records, by_layout, read))


def proposed_runs(regions: Regions, region: int) -> list[RecordRange]:
    place = regions.records_of(region)
    bounds = (regions.start, regions.end, regions.text_start, regions.text_end)
    return [RecordRange(*run) for run in zip(*(each[place].tolist() for each in bounds), strict=True)]


def record_runs(dom: Dom, regions: Regions, region: int) -> list[RecordRange]:
    """A region's records, with the siblings that belong among them and without a table's headings."""
    runs = proposed_runs(regions, region)
    runs = sorted(runs + _overlooked_siblings(dom, runs))
    if len(runs) > 2 and is_heading_row(dom, runs[0].start) and not is_heading_row(dom, runs[1].start):
        del runs[0]
    return [run for run in runs if not has_only_headings(dom, run)]


def _overlooked_siblings(dom: Dom, runs: list[RecordRange]) -> list[RecordRange]:
    """A few siblings of the records' shape, which lack some field: a row with an empty cell, say."""
    parent = dom.parent[runs[0].start]
    if dom.parent[runs[-1].start] != parent or any(run.end != dom.end[run.start] for run in runs):
        return []
    starts = {run.start for run in runs}
    others = [child for child in dom.children(parent) if child not in starts]
    shapes = {_shape(dom, run.start) for run in runs[:_SHAPES_COMPARED]} if others else set()
    alike = [
        RecordRange(child, int(dom.end[child]), int(dom.text_start[child]), int(dom.text_end[child]))
        for child in others
        if dom.text_end[child] > dom.text_start[child] and (shape := _shape(dom, child)) in shapes and shape
    ]
    return alike if len(alike) <= len(runs) / 2 else []


def _shape(dom: Dom, element: int) -> tuple[str, ...]:
    """Its class and its children's tags. Empty where those say too little to call two elements alike."""
    tag, stem = dom.tags[element], class_stem(dom.classes[element])
    children = [dom.tags[child] for child in dom.children(element)]
    return (tag, stem, *children) if len(children) > 1 else ()
