"""What the screens of likeness and categories say is so."""

import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.features.categories.subjects import WORDS, C, clustered, text, url
from tests.stored import add_pages
from tests.web.visiting import client_for, notice, post, texts
from webmine import api

pytestmark = pytest.mark.slow


def test_more_like_this_lists_the_pages_that_stand_out(any_store):
    everyday = [f"word{letter}" for letter in "abcdefghijkl"]
    pages = {
        url(subject, n): " ".join([text(subject, n), *random.Random(f"{n}{subject}").sample(everyday, 9)])
        for subject in WORDS
        for n in range(10)
    }
    add_pages(any_store, C, pages)

    found = api.find(any_store, C, api.Criteria(like_page=url("law", 0)), limit=50)

    assert {match.url for match in found.matches} == {url("law", n) for n in range(1, 10)}
    screen = client_for(any_store).get(f"/explore?like={url('law', 0)}").text
    assert texts(screen, "#total, #weak") == ["9 pages", "All 49, with weaker matches"]


def test_each_edit_and_its_undo_show_the_right_counts(any_store):
    clustered(any_store, ("sport", "law", "food", "space"))
    client = client_for(any_store)

    def shown():
        page = LexborHTMLParser(client.get("/categories").text)
        counts = (re.fullmatch(r"(\d+) pages?", link.text(strip=True)) for link in page.css("main a"))
        return [int(count[1]) for count in counts if count]

    def sizes():
        taxonomy = api.load_taxonomy(any_store, C)
        return sorted(category.size for category in taxonomy.categories), taxonomy.set_aside

    history = []
    for edit, expected in (
        (lambda: api.merge_categories(any_store, C, [1, 2], "Both"), ([12, 12, 24], 0)),
        (lambda: api.delete_category(any_store, C, 3), ([12, 24], 12)),
        (lambda: api.split_category(any_store, C, "both"), ([12, 12, 12], 12)),
        (
            lambda: api.move_pages(any_store, C, [url(s, 0) for s in list(WORDS)[:4]], "Süß"),
            ([4, 11, 11, 11], 11),
        ),
        (lambda: api.rename_category(any_store, C, "SÜSS", "100%_'s"), ([4, 11, 11, 11], 11)),
        (lambda: api.delete_category(any_store, C, "100%_'s"), ([12, 12, 12], 12)),
    ):
        history.append(shown())
        edit()
        assert sizes() == expected and set(expected[0]) <= set(shown())
    for before in reversed(history):
        form = LexborHTMLParser(client.get("/categories").text).css_first("form[action*=undo]")
        sent = {field.attrs["name"]: field.attrs["value"] for field in form.css("[name]")}
        assert notice(post(client, form.attrs["action"], **sent)).startswith("Undone: ")
        assert shown() == before
