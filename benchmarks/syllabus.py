"""Time and peak memory of 220 keywords of 15 results each, from a loopback engine, with real pages."""

import random
from collections import Counter
from urllib.parse import quote

from benchmarks.crawling import SAVED_PAGES, cost_of, fresh_webmine
from benchmarks.datasets import argument_parser, read_rows
from tests.servers import Server
from tests.spiders.helpers import searx
from webmine.outcomes import describe_counts
from webmine.text.tokens import tokenize

KEYWORDS, RESULTS = 220, 15
TARGET_MEGABYTES = 1000


def main() -> None:
    saved = list(read_rows(argument_parser(__doc__).parse_args().data / "pages/wcxb.jsonl.xz"))
    openings = (" ".join(tokenize(row["title"] or "")[:3]) for row in saved)
    keywords = list(dict.fromkeys(filter(None, openings)))[:KEYWORDS]

    def page(asked):
        number = asked.path.rpartition("/")[2]
        return saved[int(number)]["html"] if number.isdigit() else None

    def results(keyword: str) -> list[str]:
        """No two keywords share an address, so every result is a fetch."""
        numbers = random.Random(keyword).sample(range(len(saved)), RESULTS)
        return [f"{site.url}/{quote(keyword)}/{number}" for number in numbers]

    with Server(page) as site, Server({"/search": searx(results)}) as engine, fresh_webmine() as webmine:
        listing = webmine.directory / "keywords.txt"
        listing.write_text("\n".join(keywords), encoding="utf-8")
        given = {"keywords": listing, "engine": "searxng", "engine_url": engine.url, **SAVED_PAGES}
        cost = cost_of(webmine.start_crawl("search", results=RESULTS, **given))
        outcomes = Counter(row["outcome"] for row in webmine.export("results"))
    print(f"{len(keywords)} keywords, {outcomes.total():,} results: {describe_counts(outcomes)}")
    print(f"{cost.seconds:.0f} s; peak of {cost.megabytes:.0f} MB (target: under {TARGET_MEGABYTES})")


if __name__ == "__main__":
    main()
