"""Filters on fields beside searches for words, at 50,000 documents, on SQLite and on PostgreSQL."""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from statistics import median

from more_itertools import chunked
from sqlalchemy import text

from tests.postgres import Postgres
from webmine.features.explore import Criteria, find
from webmine.pages.document import Document
from webmine.store.database import Collection, Store
from webmine.store.pages import save_pages
from webmine.store.prepared import PreparedPage, prepare_page

JUDGES = 40
SEARCHES = {
    "a word of one page": Criteria("appeal31"),
    "a field of one page": Criteria(fields=[("reference", "2001/31")]),
    "a word of 7.5%": Criteria("topic7"),
    "an entry of 7.5%": Criteria(fields=[("panel", "judge 7")]),
    "the same in any field": Criteria(fields=[("", "judge 7")]),
    "a word of all": Criteria("court"),
    "a field of all": Criteria(fields=[("panel", "judge")]),
    "that word and that entry": Criteria("court", fields=[("panel", "judge 7")]),
}


def documents(count: int) -> Iterator[PreparedPage]:
    """Short ones, which is to the advantage of a word search: it quotes from each text that it shows."""
    rng = random.Random(0)
    for number in range(count):
        topics = " ".join(f"topic{n}" for n in rng.sample(range(JUDGES), 3))
        filler = " ".join(f"word{rng.randrange(5000)}" for _ in range(30))
        fields = {
            "panel": [f"Judge {n}" for n in rng.sample(range(JUDGES), 3)],
            "reference": f"{2000 + number % 10}/{number}",
        }
        document = Document(f"The court heard appeal{number} on {topics}. {filler}.", fields=fields)
        yield prepare_page(document, f"http://court.test/{number}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=50_000)
    prepared = list(documents(parser.parse_args().documents))
    with tempfile.TemporaryDirectory() as folder, Postgres() as server:
        urls = {"SQLite": f"sqlite:///{folder}/webmine.db", "PostgreSQL": server.new_database()}
        for database, url in urls.items():
            with Store(folder, url) as store:
                for batch in chunked(prepared, 1000):
                    with store.write() as connection:
                        save_pages(connection, "large", batch)
                if not store.is_sqlite:
                    with store.write() as connection:
                        connection.execute(text("ANALYZE"))  # as its autovacuum would, within a minute
                for name, criteria in SEARCHES.items():
                    seconds = []
                    for _ in range(7):
                        start = time.perf_counter()
                        total = find(Collection(store, "large"), criteria).total
                        seconds.append(time.perf_counter() - start)
                    print(f"{database:<11}{name:<26}{total:>7,} pages {median(seconds) * 1000:5.0f} ms")


if __name__ == "__main__":
    main()
