"""Recall and precision of the words of long pages from Debian's manuals, beside trafilatura."""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from benchmarks.training.labels import WORD
from webmine.pages.html import read_html

_FEWEST_WORDS = 3_000
_INDEX = re.compile(r"genindex|modindex|bookindex|^contents\.|^index-|^all(?:classes|packages)")
_NOT_TEXT = ["script", "style", "svg"]
_BLOCKS = "p, div, li, td, th, dt, dd, br, pre, h1, h2, h3, h4, h5, h6, caption, summary, button, label"


class Manual(NamedTuple):
    package: str
    pages: str  # a pattern under the root
    container: str  # a selector of the true text


MANUALS = (
    Manual("python3.11-doc", "doc/python3.11/html/**/*.html", "[role=main]"),
    Manual("python-django-doc", "doc/python-django-doc/html/**/*.html", "#yui-main"),
    Manual("postgresql-doc-15", "doc/postgresql-doc-15/html/*.html", ".sect1"),
    Manual("git-doc", "doc/git-doc/*.html", "#content"),
    Manual("sqlite3-doc", "doc/sqlite3/*.html", ".fancy"),
    Manual("debian-reference-en", "debian-reference/*.en.html", ".chapter"),
    Manual("apache2-doc", "doc/apache2-doc/manual/en/**/*.html", "#page-content"),
    Manual("libcommons-lang3-java-doc", "doc/libcommons-lang3-java/api/org/**/*.html", "main"),
    Manual("r-doc-html", "R/doc/manual/*.html", "body"),
    Manual("rust-doc", "doc/rust-doc/html/std/[f-p]*/*.html", "#main-content"),
    # No rule or weight was tuned on these.
    Manual("exim4-doc-html", "doc/exim4-doc-html/spec_html/*.html", "#chapter"),
    Manual("libglib2.0-doc", "gtk-doc/html/glib/glib*.html", ".refentry"),
    Manual("postfix-doc", "doc/postfix/html/*.html", "body"),
    Manual("libusb-1.0-doc", "doc/libusb-1.0-doc/api*/*.html", ".contents"),
    Manual("erlang-doc", "doc/erlang-doc/lib/stdlib*/doc/html/*.html", "#content"),
    Manual("nodejs-doc", "doc/nodejs/api/[b-z]*.html", "#apicontent"),
    Manual("zsh-doc", "doc/zsh-common/html/*.html", "body"),
    Manual("racket-doc", "doc/racket/guide/*.html", ".main"),
    Manual("docutils-doc", "doc/docutils-doc/docs/**/*.html", "main, .document"),
)


def long_pages(manual: Manual, most: int | None, root: Path) -> Iterator[tuple[Path, str, Counter[str]]]:
    """The path, the HTML and the true words of each long page, or of `most` that are spread evenly."""
    found = []
    for path in sorted(root.glob(manual.pages)):
        if _INDEX.search(path.name) or path.is_symlink() or path.stat().st_size < 5 * _FEWEST_WORDS:
            continue
        html = path.read_text(encoding="utf-8", errors="replace")
        if (truth := true_words(html, manual.container)).total() > _FEWEST_WORDS:
            found.append((path, html, truth))
    yield from found[:: -(-len(found) // most)] if most and found else found


def true_words(html: str, selector: str) -> Counter[str]:
    tree = LexborHTMLParser(html)
    tree.strip_tags(_NOT_TEXT)
    if (container := tree.css_first(selector)) is None:
        return Counter()
    for block in container.css(_BLOCKS):
        block.insert_before(" ")
        block.insert_after(" ")
    return Counter(WORD.findall(container.text().lower()))


def without_hints(html: str) -> str:
    """The page without its roles, its ids and its <main> tag."""
    tree = LexborHTMLParser(re.sub(r"(</?)main\b", r"\1div", html))
    for node in tree.css("[id], [role]"):
        for name in {"id", "role"} & set(node.attributes):
            del node.attrs[name]
    return tree.html or ""


def recall_and_precision(text: str, truth: Counter[str]) -> tuple[float, float]:
    found = Counter(WORD.findall(text.lower()))
    shared = (found & truth).total()
    return shared / truth.total(), shared / max(found.total(), 1)


def main() -> None:
    import trafilatura

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, help="read at most this many pages of each manual")
    parser.add_argument("--peer-most", type=int, default=10, help="the same for trafilatura, which is slow")
    parser.add_argument("--root", type=Path, default=Path("/usr/share"), help="where the manuals are")
    arguments = parser.parse_args()
    readers: dict[str, tuple[Callable[[str], str], Callable[[str], str | None]]] = {
        "webmine": (str, lambda html: read_html(html).text),
        "  no ids or roles": (without_hints, lambda html: read_html(html).text),
        "  trafilatura": (str, trafilatura.extract),
    }
    if not arguments.peer_most:
        del readers["  trafilatura"]
    print(f"{'':20}{'pages':>6}{'recall':>8}{'worst':>7}{'precision':>10}{'CPU ms':>8}  worst page")
    for manual in MANUALS:
        pages = list(long_pages(manual, arguments.most, arguments.root))
        print(manual.package if pages else f"{manual.package} is not installed")
        for name, (prepare, read) in readers.items() if pages else ():
            chosen = pages[:: -(-len(pages) // arguments.peer_most)] if "trafilatura" in name else pages
            scores = []
            for _, html, truth in chosen:
                html, start = prepare(html), time.process_time()
                text = read(html) or ""
                spent = time.process_time() - start
                scores.append((*recall_and_precision(text, truth), 1000 * spent))
            recall, precision, spent = np.mean(scores, axis=0)
            worst = int(np.argmin(scores, axis=0)[0])
            figures = f"{len(chosen):6}{recall:8.3f}{scores[worst][0]:7.2f}{precision:10.3f}{spent:8.0f}"
            print(f"  {name.strip():18}{figures}  {chosen[worst][0].name}", flush=True)


if __name__ == "__main__":
    main()
