"""Passages keep their ids, and --since keeps an index in step."""

import json
import random
import time
from datetime import UTC, datetime

import pytest

from tests.spiders.helpers import article
from tests.stored import add_pages
from tests.traces import traces
from webmine import api
from webmine.pages.document import Document


def text_of(*sections):
    return "\n\n".join(f"# {name}\n\nAll about {name}." for name in sections)


def rows(store, table="passages", **options):
    api.export_table(store, "c", table, path := store.directory.parent / "rows.jsonl", **options)
    return list(map(json.loads, path.read_text().splitlines()))


def moment():
    """The store's clock counts milliseconds."""
    time.sleep(0.002)
    now = datetime.now(UTC)
    time.sleep(0.002)
    return now


def test_an_id_lasts_while_its_page_and_text_do(store):
    add_pages(
        store, "c", {"http://a.test/1": text_of("bees", "ants", "ants"), "http://a.test/2": text_of("ants")}
    )
    before = [row["id"] for row in rows(store)]
    add_pages(
        store, "c", {"http://a.test/1": Document(text_of("wasps", "moths", "ants", "ants"), "Retitled")}
    )
    after = [row["id"] for row in rows(store)]
    assert len(set(before)) == 4 and after[2:] == before[1:] and not set(after[:2]) & set(before)


def test_only_what_differs_is_given(any_store):
    texts = {f"http://a.test/{n}": text_of("bees", "ants") for n in range(3)}
    add_pages(any_store, "c", texts)
    first, since = rows(any_store), moment()
    add_pages(any_store, "c", texts)
    assert rows(any_store, since=since) == rows(any_store, "pages", since=since) == []

    add_pages(any_store, "c", {"http://a.test/0": text_of("bees", "moths"), "http://a.test/3": "Flies."})
    api.remove_pages(any_store, "c", ["http://a.test/2"])

    assert [
        (row["change"], row["heading"] or row["text"] or row["id"]) for row in rows(any_store, since=since)
    ] == [
        ("new", "moths"),
        ("new", "Flies."),
        *(("gone", first[n]["id"]) for n in (1, 4, 5)),
    ]
    assert [(row["change"], row["url"][-1]) for row in rows(any_store, "pages", since=since)] == [
        ("changed", "0"),
        ("new", "3"),
        ("gone", "2"),
    ]


@pytest.mark.parametrize(("table", "key"), [("passages", "id"), ("pages", "url")])
@pytest.mark.slow
def test_the_changes_turn_any_later_export_into_todays(store, table, key):
    chance, exports = random.Random(1), []
    add_pages(store, "c", {"http://a.test/": "The front page."})
    for _ in range(25):
        exports.append((moment(), {row[key]: row for row in rows(store, table)}))
        url = f"http://a.test/{chance.randrange(3)}"
        add_pages(store, "c", {url: Document(text_of(*chance.choices("abc", k=3)), chance.choice("TU"))})
        if chance.random() < 0.2:
            api.remove_pages(store, "c", [url])
    today = {row[key]: row for row in rows(store, table)}
    for place, (since, _) in enumerate(exports):
        changes = [(row.pop("change"), row) for row in rows(store, table, since=since)]
        gone = {row[key] for change, row in changes if change == "gone"}
        for _, index in exports[place:]:
            index = index | {row[key]: row for _, row in changes}
            assert {name: row for name, row in index.items() if name not in gone} == today


def test_a_page_that_goes_and_returns(webmine, store, answer):
    site = answer({"/": article("front", ["/a"]), "/a": (page := article("bees"))})

    def changes():
        since = moment()
        webmine.crawl("site", url=site.url, collection="c", cluster="no")
        return [(row["change"], row["id"]) for row in rows(store, since=since.isoformat())]

    *_, (_, bees) = changes()
    del site.routes["/a"]
    assert changes() == [("gone", bees)]
    site.routes["/a"] = page
    assert changes() == [("new", bees)]


def test_a_removed_site_is_told_without_its_addresses(store):
    for text in ("One.", "Two."):
        add_pages(store, "c", {"http://quuxhost.b.test/quuxpath": text, "http://a.test/": "Stays."})
    since = moment()
    api.remove_pages(store, "c", site="b.test")
    assert [(row["change"], row["url"]) for row in rows(store, "pages", since=since)] == [("gone", "b.test")]
    assert len(rows(store, since=since)) == 1 and traces(store.directory, "quux") == []


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_every_format_takes_the_row_of_a_gone_page(store, tmp_path, suffix):
    add_pages(store, "c", {"http://a.test/1": Document("One.", fields={"a": 1}), "http://a.test/2": "Two."})
    api.remove_pages(store, "c", ["http://a.test/2"])
    assert api.export_table(store, "c", "pages", tmp_path / f"a{suffix}", since="1d").rows == 2
    assert list(api.read_table(store, "c", "passages", since="1d")["change"]) == ["new", "gone"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("runs", {"since": "1d"}, "pages and passages"),
        ("pages", {"since": "1d", "gone": True}, "Leave --set and --gone out"),
        ("pages", {"since": "soon"}, "not a date"),
    ],
)
def test_what_it_cannot_follow_is_refused(store, table, options, message):
    add_pages(store, "c", {"http://a.test/": "Bees."})
    with pytest.raises(api.InputError, match=message):
        rows(store, table, **options)


def test_it_tells_of_a_collection_that_lost_its_last_page(webmine, store, tmp_path):
    add_pages(store, "c", {"http://a.test/": "Quuxes."})
    [passage], since = rows(store), moment()
    api.remove_pages(store, "c", ["http://a.test/"])
    assert [(row["id"], row["change"]) for row in rows(store, since=since)] == [(passage["id"], "gone")]
    told = webmine.run(
        "export", "passages", "-c", "c", "--since", since.isoformat(), "-o", tmp_path / "a.csv"
    )
    assert "1 row" in told.stdout and traces(store.directory, "quux") == []


def test_a_date_that_waits_for_its_tables_order_is_a_change_only_if_it_differs(store, tmp_path):
    def changes(proof):
        (path := tmp_path / "a.csv").write_text(
            f"url,text,date\nhttp://a.test/,A.,01/02/2024\nb,B.,{proof}\n"
        )
        since = moment()
        api.import_paths(store, "c", [path])
        return [row["published"] for row in rows(store, "pages", since=since) if row["url"] != "b"]

    proofs = ["31/01/2024", "31/01/2024", "01/31/2024", "", "31/01/2024"]
    assert list(map(changes, proofs)) == [["2024-02-01"], [], ["2024-01-02"], [None], ["2024-02-01"]]
