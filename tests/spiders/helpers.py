import json
import random
import time

from sqlalchemy import select

from tests.servers import Reply, page
from webmine.store.schema import frontier, pages

_SYLLABLES = ["ba", "ko", "ri", "mu", "te", "lo", "na", "shi", "vor", "del", "pan", "gu"]


def prose(seed, words=60):
    """Sentences that no other seed gives."""
    rng = random.Random(seed)
    made_up = ["".join(rng.choices(_SYLLABLES, k=3)) for _ in range(words)]
    return " ".join(f"The {' '.join(made_up[n : n + 9])}." for n in range(0, words, 9))


def article(seed, links=(), head=""):
    return page(f"Article {seed}", prose(seed), links, head)


def tree_site(size):
    """/p/0 to /p/size-1, each linking to its three children and back to the start."""

    def answer(asked):
        number = asked.path.removeprefix("/p/")
        if not number.isdigit() or int(number) >= size:
            return None
        children = [child for child in range(3 * int(number) + 1, 3 * int(number) + 4) if child < size]
        return article(number, [f"/p/{other}" for other in (*children, 0)])

    return answer


def searx(results_for):
    """A route that answers as SearXNG does, ten results a page."""

    def answer(asked):
        start = 10 * (int(asked.query.get("pageno", 1)) - 1)
        urls = results_for(asked.query["q"])
        if isinstance(urls, Reply):
            return urls
        results = [{"url": url, "title": "By the engine", "content": ""} for url in urls[start : start + 10]]
        return Reply(
            json.dumps({"results": results, "unresponsive_engines": []}), content_type="application/json"
        )

    return answer


def outcomes(store, server):
    with store.read() as connection:
        rows = connection.execute(select(frontier.c.url, frontier.c.outcome).where(frontier.c.outcome != ""))
        return {url.removeprefix(server.url): outcome for url, outcome in rows}


def stored(store, server):
    with store.read() as connection:
        return {row.url.removeprefix(server.url): row for row in connection.execute(select(pages))}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.04)
