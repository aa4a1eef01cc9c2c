import re

import pytest
from rich.console import Console

from tests.searches import add_search, best_first
from webmine.features.reading_lists.results import reading_lists
from webmine.features.reading_lists.terminal import render_reading_lists
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.store.database import Collection


def search(store, keywords, urls):
    """What the closing table says, with one space between cells."""
    for keyword in keywords:
        add_search(store, keyword, best_first(urls))
    assign_tiers(Collection(store, "search"))
    console = Console(width=200)
    with store.read() as connection, console.capture() as shown:
        console.print(*render_reading_lists(reading_lists(connection, "search")), sep="\n")
    return re.sub(" +", " ", shown.get())


def test_a_repeated_search_shows_what_moved(store):
    assert "Moved" not in search(store, ["memory"], "abc")
    shown = search(store, ["memory"], "bda")
    assert "up 1, was average" in shown
    assert "(HTTP 404, new) d" in shown
    assert "c is no longer a result; it was rank 3" in shown


@pytest.mark.parametrize(
    ("again", "said"), [("abc", "no change"), ("bda", "4 new, 4 gone, 4 up, 4 down, 8 in another tier")]
)
def test_a_repeated_syllabus_sums_up_what_moved(store, again, said):
    keywords = [f"memory [{tag}]" for tag in ("of", "in", "at", "on")]  # Rich would take these for markup
    search(store, keywords, "abc")
    shown = search(store, keywords, again)
    assert "memory [on] (1 high, 1 average, 1 without a tier)" in shown
    assert f"Since the search before: {said}." in shown
