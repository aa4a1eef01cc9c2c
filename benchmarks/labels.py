"""Queries with answers that people chose: in manuals' indexes, FAQs and judged collections."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag

import lxml.html
from lxml import etree
from sqlalchemy import Select, select

from benchmarks.datasets import read_rows
from webmine import api
from webmine.pages.document import Document
from webmine.store.database import Store
from webmine.store.pages import collection_sizes, save_pages
from webmine.store.prepared import prepare_page
from webmine.store.schema import pages
from webmine.text.passages import Passage
from webmine.text.tokens import tokenize

DOCS = Path("/usr/share/doc")
MANUALS = {
    "postgresql": DOCS / "postgresql-doc-15/html",
    "python": DOCS / "python3.11/html",
    "django": DOCS / "python-django-doc/html",
    "sqlite": DOCS / "sqlite3",
}
# The file, its entries, and the links of one.
INDEXES = {
    "postgresql": ("bookindex.html", "//div[@class='indexdiv']/dl/dt", "a[@class='indexterm']"),
    "python": ("genindex-all.html", "//td/ul/li", "a"),
    "sqlite": ("keyword_index.html", "//ul[@class='lessindent']/li", "a"),
}
FAQS = {
    "python": MANUALS["python"] / "faq",
    "django": MANUALS["django"] / "faq",
    "debian": DOCS / "debian/FAQ",
}
FEWEST_CHARACTERS = 100  # a shorter answer, such as "Yes.", cannot be found without its question
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


class Case(NamedTuple):
    collection: str
    query: str
    right: dict[str, set[str]]  # by address: the headings of the right sections, or "" for the whole page

    def is_right(self, url: str, passage: Passage | str) -> bool:
        headings = passage.split(" > ") if isinstance(passage, str) else passage.headings
        return not self.right.get(url, set()).isdisjoint(["", *map(_plain, headings)])


class Entry(NamedTuple):
    language: str
    question: str
    answer: str


def open_store(folder: Path) -> Store:
    folder.mkdir(parents=True, exist_ok=True)
    return Store(folder, f"sqlite:///{folder / 'webmine.db'}")


def has(store: Store, collection: str) -> bool:
    with store.read() as connection:
        return collection in collection_sizes(connection)


def fill(store: Store, collection: str, documents: dict[str, Document]) -> None:
    if not has(store, collection):
        with store.write() as connection:
            save_pages(connection, collection, [prepare_page(each, url) for url, each in documents.items()])


def import_manual(store: Store, name: str) -> None:
    if not has(store, name):
        api.import_paths(store, name, sorted(MANUALS[name].rglob("*.html")))


def without_indexes(collection: str) -> Select[Any]:
    indexes = (~pages.c.url.contains(name) for name in ("bookindex", "genindex", "keyword_index", "crossref"))
    return select(pages.c.id).filter_by(collection=collection).where(*indexes)


def index_cases(name: str, fewest_words: int = 2) -> list[Case]:
    """The terms of a manual's index that are plain words, in a seeded order."""
    file, entries, links = INDEXES[name]
    terms: dict[str, list[str]] = {}
    for entry in _parse(MANUALS[name] / file).xpath(entries):
        if hrefs := entry.xpath(f"{links}/@href"):
            term = " ".join(
                ((entry.text or "").strip() or entry.xpath(links)[0].text_content()).split()
            ).rstrip(",")
            if re.fullmatch(r"[A-Za-z][A-Za-z -]{2,}", term) and len(term.split()) >= fewest_words:
                terms[term] = hrefs
    cases = []
    for term in random.Random(0).sample(sorted(terms), len(terms)):
        right = defaultdict(set)
        for page, anchor in map(urldefrag, terms[term]):
            if (path := (MANUALS[name] / page).resolve()).is_file():
                right[path.as_uri()].add(_headings(path).get(unquote(anchor), ""))
        cases += [Case(name, term, dict(right))] * bool(right)
    return cases


def judged_cases(store: Store, data: Path, name: str) -> list[Case]:
    documents, queries, judged = (
        list(read_rows(data / "relevance" / f"{name}-{part}.jsonl.xz"))
        for part in ("docs", "queries", "qrels")
    )
    # Cranfield's texts begin with their titles, which would count twice.
    titled = {row["id"]: Document(row["text"], row["title"] * (name != "cranfield")) for row in documents}
    fill(store, name, titled)
    right: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for row in judged:
        right[row["query_id"]] |= {row["doc_id"]: {""}} if row["relevant"] else {}
    return [Case(name, query["text"], right[query["id"]]) for query in queries if right[query["id"]]]


def xquad_cases(store: Store, data: Path) -> list[Case]:
    """In a seeded order, of one collection in six languages."""
    rows = {f"{row['language']}/{row['id']}": row for row in read_rows(data / "languages" / "xquad.jsonl.xz")}
    fill(store, "xquad", {url: Document(row["text"]) for url, row in rows.items()})
    cases = [
        Case("xquad", question, {url: {""}}) for url, row in rows.items() for question in row["questions"]
    ]
    return random.Random(0).sample(cases, len(cases))


def half_faq_cases(store: Store, name: str, language: str = "en") -> list[Case]:
    """The questions of an FAQ of which every other answer is stored, without its question."""
    entries, collection = (
        [each for each in faq_entries(name) if each.language == language],
        f"{name}-faq-{language}",
    )
    stored = {str(number): Document(entry.answer) for number, entry in enumerate(entries) if number % 2}
    fill(store, collection, stored)
    return [
        Case(collection, entry.question, {str(number): {""}} if str(number) in stored else {})
        for number, entry in enumerate(entries)
    ]


@cache
def faq_entries(name: str) -> list[Entry]:
    files = {
        path: path.suffixes[0][1:3] if len(path.suffixes) > 1 else "en" for path in FAQS[name].rglob("*.html")
    }
    found = [
        entry for path in sorted(files) if not path.is_symlink() for entry in _entries(path, files[path])
    ]
    english = {entry.question for entry in found if entry.language == "en"}
    return [entry for entry in found if entry.language == "en" or entry.question not in english]


def _entries(path: Path, language: str) -> Iterator[Entry]:
    """Yield each heading that is a question, with the text under it but for subsections."""
    for section in reversed(_parse(path).xpath("//section | //div[@class='section']")):
        section.drop_tree()
        for heading in section.xpath("(.//h1 | .//h2 | .//h3 | .//h4)[1]"):
            question = " ".join(heading.text_content().split()).strip("¶").lstrip("0123456789. ")
            heading.drop_tree()
            answer = " ".join(section.text_content().split())
            if re.search("[?？]", question) and len(answer) >= FEWEST_CHARACTERS:
                yield Entry(language, question, answer)


@cache
def _headings(path: Path) -> dict[str, str]:
    """For each anchor, the heading over the first text that follows it; "" for the page's own."""
    found, waiting, headings = {}, [], [""]
    for event, element in etree.iterwalk(_parse(path), ("start", "end")):
        if event == "start":
            waiting += filter(None, (element.get("id"), element.get("name")))
            if element.tag in _HEADINGS and element.text_content().strip() not in (
                "Note",
                "Tip",
                "Warning",
                "Caution",
            ):
                headings.append(_plain(element.text_content()) if len(headings) > 1 else "")
        if ((element.text if event == "start" else element.tail) or "").strip():
            found |= dict.fromkeys(waiting, headings[-1])
            waiting = []
    return found


def _plain(heading: str) -> str:
    return " ".join(tokenize(heading))


def _parse(path: Path) -> lxml.html.HtmlElement:
    return lxml.html.fromstring(path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
