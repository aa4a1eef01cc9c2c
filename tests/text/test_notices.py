import random
import uuid

import pytest

from tests.spiders.helpers import prose
from webmine.text.notices import Replacement, find_notices, loses_much, sketch_of

MENU = prose("menu", 150)


def noticed(old, new, changed=30, pages=30):
    """Count the pages that are taken for a notice, when the first `changed` go from old(n) to new(n)."""
    replacements = [
        Replacement("h", sketch_of(new(n)), sketch_of(old(n)).words, old(n))
        for n in range(changed)
        if loses_much(old(n), new(n))
    ]
    return sum(map(len, find_notices(replacements, {"h": pages})))


def letters(seed):
    return "".join(random.Random(seed).choices("abcdefghijklmnopqrstuvwxyz", k=16))


@pytest.mark.parametrize(
    "notice",
    [
        lambda n: "Wartungsarbeiten",
        lambda n: "",
        lambda n: f"系统维护中，请稍后再试。请求编号{uuid.UUID(int=random.Random(n).getrandbits(128))}",
        lambda n: f"الموقع قيد الصيانة حتى {'٠١٢٣٤٥٦٧٨٩'[n % 10]} مساء",
        lambda n: (
            f"Down for maintenance since {['Mon', 'Tue'][n % 2]} 12:{n:02}:07. Request id: {letters(n)}"
        ),
        lambda n: f"Sorry, /talks/{letters(n)} cannot be shown just now.",
        lambda n: f"{prose('apology', 900)} Reference {letters(n)}.",
    ],
)
@pytest.mark.parametrize("old", [prose, lambda n: f"This is page {n} of the catalogue of bees and wasps."])
@pytest.mark.slow
def test_a_notice_in_any_language_with_anything_that_changes(old, notice):
    assert noticed(old, notice) == 30


def test_a_notice_inside_the_sites_menus():
    assert noticed(lambda n: f"{MENU} {prose(n)}", lambda n: f"{MENU} Back soon.") == 30


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (prose, lambda n: prose(-n - 1)),
        (lambda n: f"{MENU} {prose(n)}", lambda n: f"{MENU} {prose(-n - 1, 30)}"),
        (lambda n: f"Lot {n} is open for bids.", lambda n: f"The sale of lot {n} has ended at {7 * n + 50}."),
        (lambda n: f"We have {letters(n)} in stock.", lambda n: f"Sorry, {letters(n)} is sold out for now."),
        (lambda n: "Down for maintenance.", prose),
        (lambda n: "Down for maintenance.", lambda n: "Closed for the holidays."),
    ],
)
def test_true_changes_are_no_notice(old, new):
    assert noticed(old, new) == 0


@pytest.mark.parametrize(
    ("changed", "pages", "is_notice"),
    [(2, 2, False), (3, 4, True), (3, 30, False), (9, 30, False), (10, 1000, True)],
)
def test_many_is_ten_pages_or_most_of_the_site(changed, pages, is_notice):
    assert noticed(prose, lambda n: "Withdrawn.", changed, pages) == changed * is_notice


def test_a_notice_is_found_among_many_true_changes():
    assert noticed(prose, lambda n: prose(-n - 1) if n % 25 else "Back soon.", 500, 500) == 20
