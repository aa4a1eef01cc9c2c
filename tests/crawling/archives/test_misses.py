from types import SimpleNamespace

import pytest

from webmine.crawling.archives.misses import judge_as_listing
from webmine.crawling.visit import Visit
from webmine.pages.document import Document
from webmine.store.prepared import prepare_page


def judged(text):
    visit = Visit(SimpleNamespace(), "u", "ok", prepared=prepare_page(Document(text), "u"))
    judge_as_listing(visit)
    return visit


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Cause list\nNo judgments were delivered on 2 January 2020.", "missing"),
        ("There are no entries for this day.", "missing"),
        ("Sorry, nothing was published on 02.01.2020", "missing"),
        ("0 results", "missing"),
        ("The appeal is dismissed. No orders as to costs.", "ok"),
        ("The petitioner filed no documents.", "ok"),
    ],
)
def test_a_day_that_says_it_has_no_entries(text, outcome):
    assert judged(text).outcome == outcome


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Keine Einträge am Montag, 2. März 2020", "Keine Einträge am Freitag, 3. April 2020", True),
        ("Aucune décision le 02/03/2020", "Aucune décision le 03/04/2020", True),
        ("Appeal 8 is not admitted, 02/03/2020", "Appeal 9 is not admitted, 03/04/2020", False),
    ],
)
def test_a_notice_is_one_reply_whichever_day_it_names(one, other, is_same):
    assert (judged(one).frontier_row == judged(other).frontier_row) == is_same
