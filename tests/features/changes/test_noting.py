from dataclasses import replace
from datetime import date

import pytest
from sqlalchemy import select

from tests.features.housekeeping.test_tidying import contents
from tests.histories import close, crawl, read, visit
from tests.servers import page
from tests.spiders.helpers import prose
from webmine import api
from webmine.crawling.workers.withholding import prepare_edited
from webmine.features.changes.comparing import Wording, compare, compare_stored
from webmine.features.changes.digest_files import write_digest
from webmine.features.changes.noting import finish_digest
from webmine.features.changes.queries.reading import load_digest
from webmine.features.housekeeping.files import digest_paths
from webmine.features.reading_lists import queries
from webmine.pages.document import Document
from webmine.store import runs
from webmine.store.database import Collection
from webmine.store.prepared import digest_of
from webmine.store.schema import pages
from webmine.store.schema import searches as searches_table
from webmine.text.differences.edits import Edit

A, B, C = "https://a.test/a", "https://a.test/b", "https://c.test/"


def priced(price, footer="", seed=1):
    html = page("Tea", f"{prose(seed)}\nA pot of tea costs £{price} today.\n{prose(-seed)}")
    return html.replace("</body>", f"<footer><p>{footer}</p></footer></body>")


def table(store, name, *columns):
    return api.read_table(store, "news", name)[list(columns)].values.tolist()


def test_every_run_keeps_its_news_with_the_texts_of_its_time(any_store):
    first = crawl(any_store, {A: priced(2), B: priced(9, seed=2)})
    second = crawl(any_store, {A: priced(3), B: 404, C: priced(7, seed=3)})
    third = crawl(any_store, {A: priced(3), B: 404, C: 503})
    fourth = crawl(any_store, {B: priced(8, seed=2)})

    assert (first.is_first, second.is_first) == (True, False)
    assert [digest.summary for digest in (first, second, third, fourth)] == [
        "2 new",
        "1 changed, 1 new, 1 gone",
        "no news",
        "1 changed, 1 new",
    ]
    prices = [
        (url, change, *(text.partition("£")[2][:1] for text in texts))
        for url, change, *texts in table(any_store, "changes", "url", "change", "added", "removed")
    ]
    assert prices == [
        (A, "new", "2", ""),
        (B, "new", "9", ""),
        (C, "new", "7", ""),
        (A, "changed", "3", "2"),
        (B, "gone", "", "9"),
        (B, "changed", "8", "9"),
        (B, "new", "8", ""),
    ]


def test_a_page_that_redirects_to_another_is_gone_but_not_one_that_lost_an_address(store):
    crawl(store, {A: priced(2), B: priced(9, seed=2), C: read(B, priced(9, seed=2))})
    digest = crawl(store, {A: read(B, priced(9, seed=2)), B: priced(9, seed=2), C: 404})
    [gone] = digest.entries["gone"]
    assert (digest.summary, gone.url, gone.detail) == ("1 gone", A, "redirects to another page")


def test_only_so_many_versions_are_kept_and_noise_takes_none_of_their_places(store):
    for price in range(4):
        crawl(store, {A: priced(price)}, versions=2)
    noisy = priced(3).replace("<article>", "<article><p>Updated 2 days ago</p>")
    assert crawl(store, {A: noisy}, versions=2).summary == "no news"
    assert [text.partition("£")[2][0] for [text] in table(store, "versions", "text")] == ["1", "2"]
    assert crawl(store, {A: priced(4)}, versions=0).summary == "1 changed"
    assert table(store, "versions", "text") == []


def test_what_a_killed_run_stored_is_told_by_the_next(store):
    crawl(store, {A: priced(2), B: priced(2, seed=2)})
    killed = visit(store, {A: priced(3), B: priced(3, seed=2), C: priced(7, seed=3)})
    with store.write() as connection:
        runs.update_run(connection, killed.run_id, runs.Status.DIED)
    digest = crawl(store, {A: priced(4), B: priced(2, seed=2)})
    assert digest.summary == "1 changed, 1 new"
    assert digest.entries["changed"][0].edits[0][:2] == (
        "A pot of tea costs £2 today.",
        "A pot of tea costs £4 today.",
    )


def test_another_reader_or_other_options_change_nothing_but_hide_no_true_change(store):
    def by_first_release(url, html):
        new = read(url, html)
        text = new.text.replace("tea", "t e a") + "\nmore"
        return replace(new, text=text, digest=digest_of(text), source=replace(new.source, reading=None))

    crawl(store, {url: by_first_release(url, priced(2, "Token 1")) for url in (A, B, C)})
    digest = crawl(store, {A: priced(2, "Token 1"), B: priced(2, "Token 2"), C: priced(3, "Token 2")})
    [changed] = digest.entries["changed"]
    assert (changed.url, [edit.added for edit in changed.edits]) == (C, ["A pot of tea costs £3 today."])
    assert crawl(store, {A: read(A, priced(2, "Token 1") + " ", keep="all")}).summary == "no news"


def test_a_new_reader_is_no_change_on_a_page_that_a_pipeline_has_edited(store):
    def redacted(html, **older):
        page = replace(read(A, html), **older)
        return prepare_edited(page, A, Document(page.text.replace("tea", "[drink]"), page.title), set())

    crawl(store, {A: redacted(priced(2, seed=2), reader=1)})
    assert crawl(store, {A: redacted(priced(2))}).summary == "no news"
    assert crawl(store, {A: redacted(priced(3))}).summary == "1 changed"


def test_a_page_that_only_gains_an_author_a_title_and_a_date_from_the_reader_is_no_change(store):
    def signed(name, footer):
        return priced(2, footer).replace("<title>", f"<meta name=author content='{name}'><title>")

    page = read(A, signed("Ann Roy", "Token 1"))
    source = replace(page.source, reading=page.source.reading | {"reader": 2})
    crawl(
        store, {A: replace(page, title="Old", published=date(2011, 2, 4), fields={}, source=source, reader=2)}
    )
    assert crawl(store, {A: signed("Ann Roy", "Token 2")}).summary == "no news"
    assert table(store, "pages", "fields") == [[{"author": "Ann Roy"}]]
    assert crawl(store, {A: signed("Bo Li", "Token 2")}).summary == "1 changed"


def test_two_readers_give_no_change_when_the_sources_cannot_be_read_again():
    old, new = (read(A, priced(price)) for price in (2, 3))
    after = Wording("", new.text, new.source)
    assert compare_stored(A, Wording("", old.text, old.source), after).edits
    assert not compare_stored(A, Wording("", old.text, replace(old.source, reading=None)), after).edits


def test_a_block_that_only_tipped_into_the_main_text_is_no_change():
    old, new = (read(A, priced(price, "We are closed on Mondays.")) for price in (2, 3))
    tipped = Wording("", f"{new.text}\nWe are closed on Mondays.", new.source)
    [edit] = compare(A, Wording("", old.text, old.source), tipped).edits
    assert edit == Edit("A pot of tea costs £2 today.", "A pot of tea costs £3 today.", edit.after)


def test_a_new_judgment_is_told_as_one(store):
    judgment = replace(read(A, priced(2)), citations=[])
    assert crawl(store, {A: judgment, B: priced(9, seed=2)}).summary == "1 new judgment, 1 new"
    assert table(store, "changes", "change") == [["new"], ["new"]]


def search(store, tiers, method="consensus"):
    """A run whose one keyword gives these tiers. Returns its moves."""
    run = visit(store, {url: priced(2, seed=len(url)) for url in tiers})
    with store.write() as connection:
        hits = list(map(queries.NewResult, tiers))
        made = queries.save_search(connection, "news", "Tea", "tea", "e", hits, (run.crawl_id, run.round))
        connection.execute(searches_table.update().filter_by(id=made).values(method=method))
        for rank, (url, tier) in enumerate(tiers.items(), 1):
            page_id = connection.scalar(select(pages.c.id).filter_by(url=url))
            queries.update_result(connection, made, rank, outcome="ok", tier=tier, page_id=page_id)
    digest = close(store, run)
    finish_digest(run, None)  # as a run does that goes on with a stopped one
    with store.read() as connection:
        entries = load_digest(connection, digest.id, None).entries
    return [(one.kind, one.url, one.detail) for kind in ("entered", "left") for one in entries.get(kind, [])]


def test_moves_into_and_out_of_a_high_tier_are_told_once(any_store):
    assert search(any_store, {A: "low", B: "high"}, method=None) == []
    assert search(any_store, {A: "high", B: "low", C: "high"}) == []
    assert search(any_store, {A: "average", B: "high"}) == [
        ("entered", B, "was low"),
        ("left", A, "now average"),
        ("left", C, "no longer a result"),
    ]
    assert search(any_store, {B: "high", A: "low"}) == []


@pytest.mark.slow
def test_removing_and_deleting_leave_no_history_behind(any_store):
    empty = contents(any_store)
    for price in (2, 3):
        crawl(any_store, {url: priced(price, seed=seed) for seed, url in enumerate((A, B, C), 1)})
    stopped = visit(any_store, {A: priced(4), C: priced(4, seed=3)})
    with any_store.write() as connection:
        runs.update_run(connection, stopped.run_id, runs.Status.STOPPED)
    api.write_report(any_store, "news")
    write_digest(Collection(any_store, "news"))

    api.remove_pages(any_store, "news", [A], site="c.test")

    left = contents(any_store)
    assert [len(left[name]) for name in ("changes", "page_versions", "uncompared_pages")] == [2, 1, 0]
    for path in digest_paths(Collection(any_store, "news")):
        assert [url in path.read_text() for url in (A, B, C)] == [False, True, False]
    api.rename_collection(any_store, "news", "olds")
    assert len(api.read_table(any_store, "olds", "changes")) == 2
    api.delete_collection(any_store, "olds")
    assert not list((any_store.directory / "digests").iterdir())
    assert contents(any_store) == empty
