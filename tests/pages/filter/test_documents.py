import random
from dataclasses import replace

import pytest

from tests.pages.filter.pages import CASINO, OFFER, PARAGRAPHS, URL, lesson
from tests.pages.filter.test_showing import tag_soup
from tests.stored import add_pages
from webmine.crawling.workers.page_work import ReadingOptions, read_fetched
from webmine.features.reading_lists.recommending import recommend
from webmine.outcomes import Outcome
from webmine.pages.document import Document
from webmine.pages.filter.documents import filter_html_document
from webmine.pages.filter.profile import Profile
from webmine.pages.html import read_html
from webmine.pages.markup.selection import Selector


def read(page, profile=CASINO, content_type="text/html", **options):
    return read_fetched(page.encode(), URL, content_type, ReadingOptions(profile=profile, **options))


def test_only_the_blocked_paragraph_leaves_the_text():
    page = read(
        lesson(head="<title>Casino</title>", paragraphs=[*PARAGRAPHS, "Win at our casino today."])
    ).page
    assert page.text == read(lesson(), None).page.text
    assert "casino" not in page.title.lower()


def test_a_hidden_link_leaves_the_text_without_its_sentence():
    html = lesson(paragraphs=[*PARAGRAPHS[:2], f'See <a href="/a">a casino</a> first. {PARAGRAPHS[2]}'])
    text = read(html, replace(CASINO, hide_links=True)).page.text
    assert " ".join(text.split()).endswith(f"{PARAGRAPHS[1]} See first. {PARAGRAPHS[2]}")


def test_a_crawl_gets_past_a_blocked_menu_but_follows_no_unliked_link():
    menu = '<a href="/rocks">Rocks</a> <a href="/casino">Fun</a> <a href="/x">Casinos</a>'
    links = read(lesson("", menu=menu), links=True).links.followed
    assert [link.url for link in links] == ["http://school.test/", "http://school.test/rocks"]


def test_a_selection_loses_the_lines_of_a_blocked_box():
    assert read(lesson(OFFER), selector=Selector("css", "p, h3")).page.text.split("\n") == PARAGRAPHS


def test_a_judgment_loses_paragraphs_and_fields():
    text = "PETITIONER:\nROYAL CASINO\n\nRESPONDENT:\nGOA\n\nDATE OF JUDGMENT: 01/02/1990\n\nJUDGMENT:\n"
    page = read(
        f"{text}It ran a casino.\n\nThe appeal fails.", content_type="text/plain", judgments=True
    ).page
    ending = {"disposition": "dismissed", "disposition_sentence": "The appeal fails."}
    assert (page.text, page.fields) == ("The appeal fails.", {"respondent": "GOA", **ending})
    assert "CASINO" not in page.title
    blocked = f"{text}It is May.\n\nIt ran a casino. The appeal fails."
    page = read(blocked, content_type="text/plain", judgments=True).page
    assert ("fails" in page.text, "disposition_sentence" in page.fields) == (False, False)


def test_a_page_with_nothing_left_says_so_and_a_missing_one_stays_missing():
    assert read(lesson(), Profile(unlike=("magma",))).problem.outcome == Outcome.BLOCKED
    missing = "<title>Page not found</title><p>Page not found. Try our casino.</p>"
    assert read(missing).problem.outcome == Outcome.SOFT_404


@pytest.mark.parametrize("hide_links", [False, True])
@pytest.mark.slow
def test_in_any_markup_no_part_of_the_document_holds_the_word(hide_links):
    rng = random.Random(1)
    for _ in range(60):
        html = tag_soup(rng)
        document = filter_html_document(
            read_html(html, URL), html, URL, replace(CASINO, hide_links=hide_links)
        )
        assert "casino" not in repr(document), html


def test_recommendations_follow_the_profile(store):
    texts = {
        "plain": PARAGRAPHS[0],
        "liked": f"{PARAGRAPHS[1]} {PARAGRAPHS[3]}",
        "tainted": f"{PARAGRAPHS[2]}\nMagma is also the name of a casino.",
        "blocked": Document("A casino that is shaped like magma.", "Casino"),
    }
    add_pages(store, "earth", texts)
    profile = Profile(("basalt", "earthquakes"), ("casino",))
    assert len(recommend(store, None, "magma").pages) == 4
    pages = recommend(store, None, "magma", profile=profile).pages
    assert [page.url for page in pages] == ["liked", "plain", "tainted"]
    assert pages[0].reason.endswith("Has what you like: basalt, earthquakes.")
    assert pages[2].reason.endswith("The profile blocks 18% of its text.")
    assert [page.url for page in recommend(store, None, "", profile=profile).pages] == ["liked"]
