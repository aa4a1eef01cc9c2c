import json
from datetime import date

import pytest

from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.explore import sets
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.finding import find
from webmine.features.reading_lists.queries import NewResult, save_search, update_result
from webmine.pages.document import Document
from webmine.store.database import Collection

TAX, DUTY, MURDER, THEFT = URLS = [
    "http://www.court.test/tax",
    "http://old.court.test/duty",
    "http://notcourt.test/murder",
    "http://news.test/theft",
]


def fill(store):
    add_pages(store, "other", {TAX: "income tax elsewhere"})
    return add_pages(
        store,
        "law",
        {
            TAX: Document(
                "The assessee paid income tax on appeal.",
                "Tax \x1b[31m",
                date(2004, 5, 31),
                fields={"bench": ["DAS, S.R.", "MÜLLER, A."], 'odd "näme"': "yes"},
            ),
            DUTY: Document(
                "Excise duty is a tax on the assessee, not on income.",
                "Duty",
                date(2005, 1, 1),
                fields={"bench": ["DASGUPTA, K."], "petitioner": "State of Bihar"},
            ),
            MURDER: Document("The accused was convicted of murder on appeal.", "Murder", date(1999, 2, 3)),
            THEFT: Document("The accused was convicted of theft.", "Theft", fields={"case": "ﬁle ７"}),
        },
    )


def urls(store, order="best", **criteria):
    return [match.url for match in find(Collection(store, "law"), Criteria(**criteria), order=order).matches]


def test_queries_orders_and_paging(any_store):
    fill(any_store)
    assert urls(any_store, query='"income tax"') == [TAX]
    assert urls(any_store, query="NOT tax") == [MURDER, THEFT]
    assert urls(any_store, query='"?') == []
    assert urls(any_store, "newest") == [DUTY, TAX, MURDER, THEFT]
    assert urls(any_store, "oldest", query="appeal") == [MURDER, TAX]
    assert find(Collection(any_store, "law"), Criteria(), limit=10**30, offset=10**30).total == 4
    second = find(Collection(any_store, "law"), Criteria("accused"), limit=1, offset=1)
    assert (second.total, len(second.matches)) == (2, 1)
    assert ("accused", True) in second.matches[0].snippet


def test_a_great_many_matches_are_ranked_unless_by_function_words_alone(store, monkeypatch):
    add_pages(store, "law", {"once": "the tax was raised again", "twice": "the tax, the tax"})
    assert urls(store, query="the") == ["twice", "once"]
    monkeypatch.setattr("webmine.features.explore.finding.ALWAYS_RANKED", 1)
    assert urls(store, query="the") == ["once", "twice"]
    assert urls(store, query="the tax") == ["twice", "once"]


def test_filters(any_store):
    ids = fill(any_store)
    with any_store.write() as connection:
        for url in (TAX, THEFT):  # only the latest search counts
            search = save_search(connection, "law", "crime", "crime", "local", [NewResult(url)])
            update_result(connection, search, 1, page_id=ids[url], tier="high")
    assert urls(any_store, tier="High") == [THEFT]
    assert urls(any_store, site="court.test") == urls(any_store, site="HTTP://www.Court.test/") == [TAX, DUTY]
    assert urls(any_store, site="%") == []
    assert urls(any_store, since="2004", until="2004-05") == [TAX]
    assert urls(any_store, since="2004/6/1") == [DUTY]
    assert urls(any_store, fields=[("bench", "das")]) == [TAX]
    assert urls(any_store, fields=[("Bench", "müller"), ("bench", "S.R. Das")]) == [TAX]
    assert urls(any_store, fields=[("bench", "")]) == [TAX, DUTY]
    assert urls(any_store, fields=[("case", "file 7")]) == [THEFT]
    assert urls(any_store, fields=[("bench", "das müller")]) == []
    assert urls(any_store, fields=[("petitioner", "bihar")], query="tax") == [DUTY]
    assert urls(any_store, fields=[('odd "näme"', "yes")]) == [TAX]


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        ({"since": "05/06/2004"}, "year first"),
        ({"until": "2004-02-30"}, "not a date"),
        ({"tier": "top"}, "high, average, low"),
        ({"fields": [("judge", "das")]}, "The fields are: bench"),
        ({"page_set": "none"}, "no set 'none'"),
        ({"like_page": "http://x.test/"}, "no page"),
    ],
)
def test_a_wrong_filter_is_named(store, criteria, message):
    fill(store)
    with pytest.raises(InputError, match=message):
        urls(store, **criteria)


def test_more_like_a_page_or_a_set(any_store):
    fill(any_store)
    assert urls(any_store, like_page=MURDER) == [THEFT, TAX]
    assert urls(any_store, "newest", like_page=MURDER) == [TAX, THEFT]
    assert urls(any_store, like_page=MURDER, query="income") == [TAX]
    sets.save_set(Collection(any_store, "law"), "duty", Criteria("excise"))
    assert urls(any_store, like_set="duty") == [TAX]
    sets.save_set(Collection(any_store, "law"), "empty", Criteria("zebra"))
    assert urls(any_store, like_set="empty") == []


def test_set_algebra(any_store):
    fill(any_store)
    sets.save_set(Collection(any_store, "law"), "tax", Criteria("tax"))
    sets.save_set(Collection(any_store, "law"), " on  appeal ", Criteria("appeal"))
    expected = {"union": [TAX, DUTY, MURDER], "intersect": [TAX], "subtract": [DUTY]}
    for operation, members in expected.items():
        sets.combine_sets(Collection(any_store, "law"), operation, operation, ["tax", "on appeal"])
        assert urls(any_store, page_set=operation) == members
    assert urls(any_store, page_set="union", query="accused") == [MURDER]
    for name in ("a", "b"):
        assert sets.sample_set(Collection(any_store, "law"), name, 2, "union", seed=4).size == 2
    assert urls(any_store, page_set="a") == urls(any_store, page_set="b")
    assert sets.sample_set(Collection(any_store, "law"), "all", 99).size == 4
    with pytest.raises(InputError, match="already"):
        sets.save_set(Collection(any_store, "law"), "tax", Criteria())
    sets.delete_set(Collection(any_store, "law"), "tax")
    assert sets.list_sets(Collection(any_store, "law"))[0] == ("on appeal", 2, "query: appeal")
    assert sets.list_sets(Collection(any_store, "other")) == []
    assert urls(any_store) == URLS


def test_commands(store, webmine):
    fill(store)
    shown = webmine.run("find", "income", "-c", "law", "--field", "bench=das", "--save", "das").stdout
    assert "paid income tax" in shown and "Saved 1" in shown and "\x1b" not in shown
    sets.save_set(Collection(store, "law"), "tax", Criteria("tax"))
    webmine.run("set", "subtract", "tax", "das", "--save", "rest", "-c", "law")
    assert "tax without das" in webmine.run("set", "list", "-c", "law").stdout
    row = json.loads(webmine.run("find", "--set", "rest", "--json", "-c", "law").stdout)
    assert (row["url"], row["published"]) == (DUTY, "2005-01-01")
