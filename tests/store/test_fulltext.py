import random

import pytest
from sqlalchemy import select

from tests.stored import add_pages
from webmine.errors import InputError
from webmine.pages.document import Document
from webmine.store.fulltext.index import Index
from webmine.store.pages import delete_pages
from webmine.store.schema import pages
from webmine.text.matching.query import AllOf, Not, Phrase, parse_query


def ranked(store, query):
    with store.read() as connection:
        index = Index(connection, "a")
        hits = index.matching(index.parse(query) if isinstance(query, str) else query)
        found = select(pages.c.url).join(hits, hits.c.page_id == pages.c.id)
        return list(connection.scalars(found.order_by(hits.c.score.desc(), pages.c.id)))


def test_languages_phrases_and_scripts_stay_apart(any_store):
    texts = {"c": "Pointers in C", "cpp": "Templates in C++", "cs": "C# on .NET", "zh": "内存管理很重要"}
    add_pages(
        any_store, "a", {**texts, "net": "A fishing net isn't memory", "far": "word " * 20_000 + "red fox"}
    )
    assert ranked(any_store, "C") == ["c"]
    assert ranked(any_store, "c++ template") == ["cpp"]
    assert ranked(any_store, ".net") == ["cs"]
    assert ranked(any_store, "管理") == ["zh"]
    assert ranked(any_store, "isn't") == ["net"]
    assert ranked(any_store, "“red fox”") == ["far"]
    assert ranked(any_store, '"fox red"') == []
    assert ranked(any_store, 'pointers" ) AND') == ["c"]


def test_bm25_prefers_rare_words_titles_and_short_pages(any_store):
    filler = {f"other{n}": "common words only" for n in range(8)}
    documents = {
        "long": "heap " + "words " * 50,
        "short": "heap words",
        "titled": Document("heap words", title="Heap"),
    }
    add_pages(any_store, "a", {**filler, **documents})
    assert ranked(any_store, parse_query("heap OR common"))[:3] == ["titled", "short", "long"]


def test_replaced_and_deleted_pages_leave_the_index(any_store):
    ids = add_pages(any_store, "a", {"one": "old words", "two": "old words"})
    assert add_pages(any_store, "a", {"one": "new words"}) == {"one": ids["one"]}
    with any_store.write() as connection:
        delete_pages(connection, [ids["two"]])
    assert ranked(any_store, "old") == []
    assert ranked(any_store, "new") == ["one"]


def holds(query, text):
    if isinstance(query, Phrase):
        return f" {' '.join(query.stems)} " in f" {text} "
    if isinstance(query, Not):
        return not holds(query.part, text)
    return (all if isinstance(query, AllOf) else any)(holds(part, text) for part in query.parts)


def test_any_typed_text_finds_what_a_plain_reference_finds(any_store):
    rng = random.Random(1)
    words = ["ant", "bee", "cat", "dog"]
    texts = {str(n): " ".join(rng.choices(words, k=rng.randint(1, 4))) for n in range(30)}
    add_pages(any_store, "a", texts)
    pieces = [
        *words,
        *words,
        "AND",
        "OR",
        "OR",
        "NOT",
        "NOT",
        "(",
        ")",
        '"',
        "-cat",
        "*",
        "'",
        ":",
        "%",
        "\0",
    ]
    for _ in range(200):
        typed = " ".join(rng.choices(pieces, k=rng.randint(1, 10)))
        if query := parse_query(typed):
            assert set(ranked(any_store, query)) == {url for url in texts if holds(query, texts[url])}, typed


def test_operators():
    ant, bee = Phrase(("ant",)), Phrase(("bee",))
    assert parse_query("ants -bees") == parse_query("ant AND NOT bee") == AllOf((ant, Not(bee)))
    assert parse_query("ant-bee") == Phrase(("ant", "bee"))
    assert parse_query("NOT") == Phrase(("not",))
    assert parse_query("(" * 900 + "ant") == ant
    assert parse_query(" ?! ") is None
    with pytest.raises(InputError, match="limit"):
        parse_query("a " * 1000)


def test_a_collections_scores_ignore_other_collections_and_follow_its_name(any_store):
    def scores(name):
        with any_store.read() as connection:
            index = Index(connection, name)
            return sorted(connection.execute(select(index.matching(index.parse("heap OR sta*")))).all())

    add_pages(any_store, "a", {"1": "heap", "2": "stack words", **{f"o{n}": "other words" for n in range(5)}})
    before = scores("a")
    add_pages(any_store, "b", {str(n): "heap " * 30 for n in range(20)})
    assert scores("a") == before and len(before) == 2
    with any_store.write() as connection:
        Index(connection, "a").rename("c")
        Index(connection, "b").drop()
        connection.execute(pages.update().filter_by(collection="a").values(collection="c"))
    assert (scores("a"), scores("b"), scores("c")) == ([], [], before)
