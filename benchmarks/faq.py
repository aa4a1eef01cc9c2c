"""How often `find --ask` puts an FAQ's own answer first, in ten languages, beside SQLite's BM25."""

import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from sqlalchemy import select

from benchmarks.asking import ask
from benchmarks.clustering import print_row
from benchmarks.labels import FAQS, Entry, faq_entries, fill, open_store
from webmine.pages.document import Document
from webmine.store.database import Store
from webmine.store.schema import pages

LISTED = 5


def peer_search(entries: list[Entry]) -> Callable[[str], list[str]]:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE faq USING fts5(answer, tokenize=porter)")
    database.executemany("INSERT INTO faq(rowid, answer) VALUES (?, ?)", enumerate(e.answer for e in entries))

    def search(question: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        found = database.execute("SELECT rowid FROM faq(?) ORDER BY rank LIMIT ?", (words, LISTED))
        return [str(number) for (number,) in found]

    return search


def measure(store: Store, entries: list[Entry]) -> None:
    fill(store, "faq", {str(number): Document(entry.answer) for number, entry in enumerate(entries)})
    with store.read() as connection:
        detected = dict(connection.execute(select(pages.c.url, pages.c.language)).all())
    peer, outcomes = peer_search(entries), defaultdict(list)
    for number, entry in enumerate(entries):
        url, ours, theirs = str(number), ask(store, "faq", entry.question, LISTED)[0], peer(entry.question)
        row = detected[url] == entry.language, url in ours[:1], url in theirs[:1], url in ours, url in theirs
        outcomes[entry.language].append(row)
    outcomes["all"] = [row for rows in outcomes.values() for row in rows]
    print_row("Language", "Questions", "Detected", "First", "BM25", f"In the first {LISTED}", "BM25")
    for language, rows in outcomes.items():
        print_row(language, f"{len(rows):,}", *(f"{mean(column):.1%}" for column in zip(*rows, strict=True)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        measure(store, [entry for name in FAQS for entry in faq_entries(name)])


if __name__ == "__main__":
    main()
