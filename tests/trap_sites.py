"""Sites of real pages with one link into a trap. A test crawls them small, a benchmark at full size."""

import random
import secrets
from datetime import date, timedelta
from urllib.parse import urlencode

from tests.servers import page
from tests.spiders.helpers import article, prose

_FILTERS = {name: range(5) for name in ("brand", "colour", "price", "size", "sort")}


def filters(asked):
    """Every choice of filters shows the same goods."""
    links = [f"/shop?{urlencode(asked.query | {name: n})}" for name in _FILTERS for n in _FILTERS[name]]
    return article("goods", links)


def filters_that_echo(asked):
    """Each page names its filters, and shows a few of twenty goods."""
    links = [f"/shop?{urlencode(asked.query | {name: n})}" for name in _FILTERS for n in _FILTERS[name]]
    goods = [prose(f"good {n}", 27) for n in sorted(random.Random(asked.target).sample(range(20), 4))]
    return page("Shop", "\n".join([f"You chose {asked.query}.", *goods]), links)


def token(asked):
    return article("offer", [f"/offer?token={secrets.token_hex(8)}" for _ in range(4)])


def token_in_the_text(asked):
    links = [f"/offer/{secrets.token_hex(8)}/view" for _ in range(4)]
    return page("Offer", f"{prose('offer')}\nYour request was {secrets.token_hex(8)}.", links)


def growing_path(asked):
    return article("loop", ["news/", "team/", "jobs/", "press/"])


def growing_path_with_new_text(asked):
    return article(asked.path, ["news/", "team/", "jobs/", "press/"])


def calendar(asked):
    """Every day has a text of its own."""
    day = date.fromisoformat(asked.query.get("day", "2026-01-05"))
    return article(
        day.isoformat(), [f"/events?day={day + timedelta(n)}" for n in (-365, -30, -1, 1, 30, 365)]
    )


def without_text(asked):
    return page("Map", "", [f"/map?x={secrets.randbelow(10**6)}&y={n}" for n in range(4)])


# By name: the address of the entrance, and what answers under its first segment.
TRAPS = {
    "filters": ("/shop", filters),
    "filters that echo": ("/shop", filters_that_echo),
    "token": ("/offer", token),
    "token in the text": ("/offer", token_in_the_text),
    "growing path": ("/loop/", growing_path),
    "growing path with new text": ("/loop/", growing_path_with_new_text),
    "calendar": ("/events", calendar),
    "without text": ("/map", without_text),
}


def trapped_site(size, children, *traps):
    """/p/0 to /p/size-1, each linking to its children. Page n links into trap n."""

    def answer(asked):
        for entrance, route in traps:
            if asked.path.startswith(entrance):
                return route(asked)
        number = asked.path.removeprefix("/p/")
        if not number.isdigit() or int(number) >= size:
            return None
        first = children * int(number) + 1
        links = [f"/p/{child}" for child in range(first, min(first + children, size))]
        return article(number, [*(entrance for entrance, _ in traps[int(number) :][:1]), *links])

    return answer
