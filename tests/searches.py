"""Store a search with its pages read and measured, without a crawl."""

import random

from tests.stored import add_pages
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.queries import NewResult, save_search, update_result
from webmine.text.matching.density import measure_keyword
from webmine.text.subjectivity import subjectivity
from webmine.text.tokens import tokenize


def article(seed, subject="memory"):
    """Articles on one subject share their vocabulary, but none copies another."""
    return " ".join([subject, *random.Random(seed).choices([f"{subject}{n}" for n in range(60)], k=100)])


def lesson(seed):
    """It explains "memory" so much better than an `article` does that it alone is high."""
    return f"# Memory\n\n{article(seed)}"


def best_first(urls):
    """For `add_search`: the first of the pages a and b is a lesson, and others are not found."""
    found = [url for url in urls if url in "ab"]
    return dict.fromkeys(urls) | {url: (article if place else lesson)(url) for place, url in enumerate(found)}


def add_search(store, keyword, texts, collection="search"):
    """`texts` maps each URL, in rank order, to its text, or to None for a page that is not found."""
    ids = add_pages(store, collection, {url: text for url, text in texts.items() if text})
    with store.write() as connection:
        hits = [NewResult(url) for url in texts]
        search_id = save_search(connection, collection, keyword, keyword_key(keyword), "searxng", hits)
        for rank, (url, text) in enumerate(texts.items(), 1):
            values = {"outcome": "HTTP 404"}
            if text:
                values = {"outcome": "ok", "page_id": ids[url], "subjectivity": subjectivity(text)}
                values |= measure_keyword(keyword, tokenize(text))._asdict()
            update_result(connection, search_id, rank, **values)
