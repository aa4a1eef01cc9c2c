"""How often `find --ask` puts an FAQ's own answer first, in ten languages, beside SQLite's BM25."""

import argparse
import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import lxml.html
from sqlalchemy import select

from benchmarks.asking import ask, fill
from benchmarks.clustering import print_row
from webmine.pages.document import Document
from webmine.store.database import Store
from webmine.store.schema import pages

MANUALS = Path("/usr/share/doc")
FEWEST_CHARACTERS = 100  # a shorter answer, such as "Yes.", cannot be found without its question
LISTED = 5
SECTIONS = "//section | //div[@class='section']"


class Entry(NamedTuple):
    language: str
    question: str
    answer: str


def entries_of(path: Path, language: str) -> Iterator[Entry]:
    """Yield each heading that is a question, with the text under it but for subsections."""
    root = lxml.html.fromstring(path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    for section in reversed(root.xpath(SECTIONS)):
        section.drop_tree()
        for heading in section.xpath("(.//h1 | .//h2 | .//h3 | .//h4)[1]"):
            question = " ".join(heading.text_content().split()).strip("¶").lstrip("0123456789. ")
            heading.drop_tree()
            answer = " ".join(section.text_content().split())
            if re.search("[?？]", question) and len(answer) >= FEWEST_CHARACTERS:
                yield Entry(language, question, answer)


def load_entries(debian: Path) -> list[Entry]:
    files = {path: path.suffixes[0][1:3] for path in debian.rglob("*.*.html")}
    for manual in ("python3.11", "python-django-doc"):
        files |= dict.fromkeys((MANUALS / manual / "html" / "faq").glob("*.html"), "en")
    found = [entry for path in sorted(files) for entry in entries_of(path, files[path])]
    english = {entry.question for entry in found if entry.language == "en"}
    return [entry for entry in found if entry.language == "en" or entry.question not in english]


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("debian", nargs="?", type=Path, default=MANUALS / "debian" / "FAQ")
    entries = load_entries(parser.parse_args().debian)
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder), f"sqlite:///{folder}/faq.db") as store:
        measure(store, entries)


if __name__ == "__main__":
    main()
