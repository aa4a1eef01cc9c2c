"""Put a text's bullets and table rows in the order of a later text, so that a swap is no difference."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

# Bullets or rows whose order says nothing, each as its pieces of text.
Listing = Sequence[Sequence[str]]

_BULLET = re.compile(r"[-*+•◦▪‣●] |(?=.*\t)|\|")
_MOST_CANDIDATES = 20  # listings that are considered for holding one entry


def typed_listings(text: str) -> list[Listing]:
    """The runs of lines that begin with one bullet, or have cells, in a text that has no markup."""
    listings: list[Listing] = []
    for bullet, lines in groupby(text.splitlines(), _bullet):
        if bullet is not None:
            listings.append([[line] for line in lines])
    return listings


def in_order_of(text: str, own: Sequence[Listing], later: Sequence[Listing]) -> str:
    """Reorder each of the text's `own` listings, outermost first. No entry leaves its listing.

    >>> text = "Bring:\\n- tea\\n- jam\\n- pie"
    >>> in_order_of(text, typed_listings(text), typed_listings("- pie\\n- ham\\n- tea")).splitlines()
    ['Bring:', '- pie', '- jam', '- tea']
    """
    lines = [line for line in text.splitlines() if line.strip()]
    starts = [0, *accumulate(len(_unspaced(line)) for line in lines)]
    whole, is_reordered = _unspaced(text), False
    for listing, order in _new_orders(own, later):
        entries = [_unspaced("".join(entry)) for entry in listing]
        if not (edges := _find(entries, whole, starts)):
            continue
        blocks, first, end = [lines[start:stop] for start, stop in pairwise(edges)], edges[0], edges[-1]
        lines[first:end] = moved = [line for place in order for line in blocks[place]]
        whole = whole[: starts[first]] + "".join(entries[place] for place in order) + whole[starts[end] :]
        starts[first : end + 1] = accumulate((len(_unspaced(line)) for line in moved), initial=starts[first])
        is_reordered = True
    return "\n".join(lines) if is_reordered else text


def _new_orders(own: Sequence[Listing], later: Sequence[Listing]) -> Iterator[tuple[Listing, list[int]]]:
    """Yield each listing whose counterpart, the one that shares most entries, has them in another order."""
    places = [_places(listing) for listing in later]
    holders = defaultdict(list)
    for number, held in enumerate(places):
        for key in held:
            holders[key].append(number)
    for position, listing in enumerate(own):
        keys = _places(listing)
        shared: Counter[int] = Counter()
        for key in keys:
            start = max(bisect_left(holders[key], position) - _MOST_CANDIDATES // 2, 0)
            shared.update(holders[key][start : start + _MOST_CANDIDATES])
        if not shared:
            continue
        _, _, nearest = min((-count, abs(number - position), number) for number, count in shared.items())
        targets = {place: places[nearest][key] for key, place in keys.items() if key in places[nearest]}
        sources = dict(zip(targets, sorted(targets, key=targets.__getitem__), strict=True))
        if any(place != source for place, source in sources.items()):
            yield listing, [sources.get(place, place) for place in range(len(listing))]


def _places(listing: Listing) -> dict[tuple[tuple[str, ...], int], int]:
    """An entry is known by its pieces in any order, as it may hold a list, and by which repeat it is."""
    seen: Counter[tuple[str, ...]] = Counter()
    places = {}
    for place, entry in enumerate(listing):
        pieces = tuple(sorted(map(_unspaced, entry)))
        seen[pieces] += 1
        places[pieces, seen[pieces]] = place
    return places


def _find(entries: list[str], whole: str, starts: list[int]) -> list[int] | None:
    """The line at which each entry begins, and that after the last."""
    run = "".join(entries)
    at = whole.find(run)
    while at >= 0:
        offsets = list(accumulate(map(len, entries), initial=at))
        edges = [bisect_left(starts, offset) for offset in offsets]
        if [starts[edge] for edge in edges] == offsets:
            return edges
        at = whole.find(run, at + len(entries[0]))
    return None


def _bullet(line: str) -> str | None:
    found = _BULLET.match(line)
    return found[0] if found else None


def _unspaced(text: str) -> str:
    return "".join(text.split())
