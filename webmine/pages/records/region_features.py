"""Describe each proposed region in numbers, for the classifiers that tell content from noise."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from webmine.pages.content.main_text import TextRoles
from webmine.pages.markup.dom import HEADINGS, LINE, Dom, Ints, running_total
from webmine.pages.records.regions import Regions, TagPaths

Features = dict[str, NDArray]

_ROLES = {
    "menu": re.compile(r"nav|menu|footer|header|dropdown|breadcrumb"),
    "aside": re.compile(r"aside|sidebar|related|widget|filter|facet|recommend|carousel|comment|faq"),
    "article": re.compile(r"article|entry|post|story|prose|rich"),
    "listing": re.compile(r"result|product|listing|search|grid|card"),
}
_LEVELS_NAMED = 5  # a record's start and its nearest ancestors say what it is for
_PROSE_LENGTH = 100
_TEXT_AMOUNTS = ("chars", "linked", "prose", "texts", "lines")
_AMOUNTS = (*_TEXT_AMOUNTS, "elements", "links", "images", "headings", "paragraphs", "cells")


def region_features(dom: Dom, roles: TextRoles, paths: TagPaths, regions: Regions) -> NDArray[np.float32]:
    """A row for each region."""
    features = _sequence_features(paths, regions)
    features |= _content_features(dom, regions)
    features |= _context_features(dom, regions)
    features |= _rival_features(regions, features)
    features |= _main_text_features(dom, roles, regions)
    features |= _markup_features(dom, regions)
    return np.array(list(features.values()), np.float32).T


def _sequence_features(paths: TagPaths, regions: Regions) -> Features:
    """The six of Velloso and Dorneles, on the sequence whose codes are numbered as they first appear."""
    first, count, total = regions.first, regions.count, len(paths.classed)
    position = np.arange(total)
    slot = (paths.classed % np.uint64(8 * total + 1)).astype(np.intp)  # a rare collision does no harm
    first_seen = np.full(8 * total + 1, total)
    np.minimum.at(first_seen, slot, position)
    codes_before = running_total(first_seen[slot] == position)
    heights = running_total(codes_before[first_seen[slot]])
    size = np.add.reduceat(regions.end - regions.start, first)
    opening, closing = regions.start[first], regions.end[first + count - 1]
    middle = (opening + closing) / (2 * total)
    return {
        "size": size / total,
        "centre": 1 - abs(2 * middle - 1),
        "horizontal": 1 - middle,
        "vertical": (heights[closing] - heights[opening]) / (closing - opening) / codes_before[-1],
        "range": (codes_before[closing] - codes_before[opening]) / codes_before[-1],
        "record ratio": np.minimum(count, size / count) / np.maximum(count, size / count),
    }


def _amounts(dom: Dom, regions: Regions) -> tuple[Ints, Ints]:
    """A row for each of _AMOUNTS: how much each record holds, and how much the page holds."""
    lengths = dom.chars
    by_text = np.ones((5, len(lengths) + 1), np.intp)
    by_text[0, 1:], by_text[1, 1:] = lengths, lengths * dom.in_link
    by_text[2, 1:] = lengths * ((lengths >= _PROSE_LENGTH) & ~dom.in_link)
    by_text[4, 1:] = dom.gaps >= LINE
    by_element = np.ones((6, len(dom.tags) + 1), np.intp)
    for row, tags in enumerate((["a"], ["img"], HEADINGS, ["p"], ["td"]), 1):
        by_element[row, 1:] = dom.has_tag(tags)
    by_text, by_element = by_text.cumsum(axis=1), by_element.cumsum(axis=1)
    in_texts = by_text.take(regions.text_end, axis=1) - by_text.take(regions.text_start, axis=1)
    in_elements = by_element.take(regions.end, axis=1) - by_element.take(regions.start, axis=1)
    return np.concatenate([in_texts, in_elements]), np.concatenate([by_text[:, -1:], by_element[:, -1:]])


def _content_features(dom: Dom, regions: Regions) -> Features:
    """What the records hold, and how much they differ in it."""
    first, count = regions.first, regions.count
    amounts, in_page = _amounts(dom, regions)
    sums = np.add.reduceat(amounts, first, axis=1)
    relative = (amounts + 0.1) / (sums / count + 0.1).repeat(count, axis=1)
    summaries = {
        "mean": sums / count,
        "share": sums / in_page,
        "spread": np.add.reduceat(abs(relative - 1), first, axis=1) / count,
    }
    features = {
        f"{summary} {name}": values
        for summary, table in summaries.items()
        for name, values in zip(_AMOUNTS, table, strict=True)
    }
    total = dict(zip(_AMOUNTS, sums, strict=True))
    sizes = relative[_AMOUNTS.index("elements")]
    parent = dom.parent[regions.start[first]]
    in_parent = dom.chars_before[dom.text_end[parent]] - dom.chars_before[dom.text_start[parent]]
    return features | {
        "count": count,
        "support": regions.support,
        "exact support": regions.exact_support,
        "exact share": regions.exact_support / regions.support,
        "exact support an element": regions.exact_support / features["mean elements"],
        "grid": parent != dom.parent[regions.start[first + count - 1]],
        "largest": np.maximum.reduceat(sizes, first),
        "smallest": np.minimum.reduceat(sizes, first),
        "link density": total["linked"] / total["chars"],
        "link length": total["linked"] / (1 + total["links"]),
        "text length": total["chars"] / total["texts"],
        "fills parent": total["chars"] / in_parent,
        "prose elsewhere": in_page[_AMOUNTS.index("prose")] - total["prose"],
        "opens with link": np.add.reduceat(dom.in_link[regions.text_start], first) / count,
        "runs on": np.add.reduceat(regions.end > dom.end[regions.start], first) / count,
    }


def _context_features(dom: Dom, regions: Regions) -> Features:
    """What the markup calls the region, and where it lies in the page's text."""
    starts = regions.start[regions.first + 1]
    lineage = [starts]
    for _ in range(_LEVELS_NAMED - 1):
        lineage.append(np.maximum(dom.parent[lineage[-1]], 0))
    elements = np.concatenate(lineage).tolist()
    roles = {element: _roles(_name(dom, element)) for element in set(elements)}
    has_role = np.array([roles[element] for element in elements]).reshape(_LEVELS_NAMED, len(starts), -1)
    nearness = (has_role * np.arange(_LEVELS_NAMED, 0, -1)[:, None, None]).max(axis=0)
    features = {f"named {role}": values for role, values in zip(_ROLES, nearness.T, strict=True)}
    for name, tags in {"frame": ("nav", "header", "footer", "aside"), "article": ("article",)}.items():
        holders = dom.has_tag(tags).nonzero()[0][:, None]
        features[f"inside {name}"] = ((holders < starts) & (starts < dom.end[holders])).any(axis=0)
    heading = dom.text_start[dom.tags.index("h1") if "h1" in dom.tag_numbers else 0]
    opening = regions.text_start[regions.first]
    unlinked_before = dom.chars_before - dom.link_chars_before
    features["since heading"] = unlinked_before[opening] - unlinked_before[heading]
    features["chars before"] = dom.chars_before[opening] / dom.chars_before[-1]
    return features


def _main_text_features(dom: Dom, roles: TextRoles, regions: Regions) -> Features:
    """A listing is most of its page's main text; a table or a list in an article is only a part of it."""
    opening, closing = regions.text_ranges()
    before = running_total(dom.chars * roles.content)
    inside = before[closing] - before[opening]
    return {
        "is main text": inside / (dom.chars_before[closing] - dom.chars_before[opening]),
        "share of main text": inside / (before[-1] + 1),
        "main text before": before[opening],
        "main text after": before[-1] - before[closing],
    }


def _markup_features(dom: Dom, regions: Regions) -> Features:
    """Records mostly have a class of their own, and the parts of an article mostly don't."""
    starts = regions.start[regions.first + 1]
    return {
        "has class": np.array([bool(dom.classes[start]) for start in starts.tolist()]),
        "starts as prose": dom.has_tag(("p", "section", *HEADINGS))[starts],
    }


def _name(dom: Dom, element: int) -> str:
    return f"{dom.classes[element][:80]} {(dom.attributes[element].get('id') or '')[:40]}" if element else ""


@lru_cache(maxsize=4096)
def _roles(name: str) -> list[bool]:
    name = name.lower()
    return [pattern.search(name) is not None for pattern in _ROLES.values()]


def _rival_features(regions: Regions, features: Features) -> Features:
    """Each region beside the best of the page, and beside the best of those that it overlaps."""
    opening, closing = regions.text_ranges()
    overlaps = (opening[:, None] < closing) & (opening < closing[:, None])
    even_chars = features["share chars"] * (1 - features["spread chars"] / 2) ** 2
    regularity = (1 - features["spread elements"] / 2) ** 2 * np.log(regions.count)
    merits = {
        "count": regions.count,
        "support": regions.support,
        "even chars": even_chars,
        "merit": even_chars * regularity * np.sqrt(regions.exact_support + 1),
        "layout": features["size"] * np.sqrt(features["share chars"]) * regularity,
    }
    table = np.array(list(merits.values())) + 1e-9
    ratios = {
        "page": table / table.max(axis=1, keepdims=True),
        "rivals": table / (overlaps * table[:, None, :]).max(axis=2),
    }
    chars = features["share chars"]
    finer = overlaps & (regions.count > 1.4 * regions.count[:, None]) & (chars > 0.8 * chars[:, None])
    evenness = 2 - features["spread elements"] - features["spread texts"]
    return {
        # A row of a grid is made of even records; a record is made of uneven fields.
        "evenness of parts": (finer * evenness).max(axis=1),
        "size of parts": (finer * (evenness > 1.6) * features["mean texts"]).max(axis=1),
    } | {
        f"{name} in {scope}": values
        for scope, rows in ratios.items()
        for name, values in zip(merits, rows, strict=True)
    }
