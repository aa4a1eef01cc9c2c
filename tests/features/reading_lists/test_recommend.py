import json

from tests.searches import add_search, article, lesson
from tests.stored import add_pages
from webmine.features.reading_lists.recommending import recommend
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.store.database import Collection


def fill(store):
    memory = {
        "http://good.test/": lesson(1),
        "http://copy.test/": lesson(1),
        "http://spam.test/": "memory " * 50,
        "http://fair.test/": article(2) + " memory",
    }
    add_search(store, "memory", memory)
    add_search(store, "soup", {"http://cook.test/": article(3, "soup")})
    assign_tiers(Collection(store, "search"))
    add_pages(store, "notes", {"note": article(4), "stuffed": "memory of " * 50})


def urls(found):
    return [page.url for page in found.pages]


def test_tiers_lead_and_copies_and_spam_are_left_out(any_store):
    fill(any_store)
    found = recommend(any_store, "search", "Memory")
    assert urls(found) == ["http://good.test/", "http://fair.test/"]
    assert found.pages[0].reason.startswith('High impact for "memory".')
    assert found.sites == [("good.test", 1, 1)]


def test_pages_that_no_search_found_and_queries_never_searched(store):
    fill(store)
    assert set(urls(recommend(store, None, "memory"))) == {"http://good.test/", "http://fair.test/", "note"}
    assert urls(recommend(store, None, 'best "soups', limit=1)) == ["http://cook.test/"]
    assert urls(recommend(store, None, "C++")) == []


def test_commands(store, webmine):
    fill(store)
    assert " 1. " in (shown := webmine.run("recommend", "memory").stdout) and "good.test" in shown
    found = json.loads(webmine.run("recommend", "soup", "-c", "search", "--json").stdout)
    assert [page["url"] for page in found["pages"]] == ["http://cook.test/"]
    listed = webmine.run("keyword", "list", "Memory", "-c", "search").stdout
    assert "http://fair.test/" in listed and "cook.test" not in listed
