"""Fit the weights by which a page's title, author and date are chosen among those that it mentions."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from benchmarks.datasets import read_rows
from benchmarks.training.export import save_arrays
from benchmarks.training.folds import site_of
from benchmarks.training.labels import WORD
from benchmarks.training.small_pages import small_pages
from benchmarks.training.word_weights import vocabulary
from webmine.pages.content.main_text import find_content
from webmine.pages.markup.dom_blocks import find_blocks
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.authors import author_mentions
from webmine.pages.metadata.head import read_head
from webmine.pages.metadata.mentions import Mention, Surroundings
from webmine.pages.metadata.published import date_mentions, parse_date
from webmine.pages.metadata.schema_org import schema_fields
from webmine.pages.metadata.titles import find_title, title_mentions

_LABELS = Path(__file__).resolve().parents[1] / "author_labels.txt"
_FEWEST_SITES = 5
_SHRINKAGE = 3.0


class Labelled(NamedTuple):
    key: str
    url: str
    html: str
    truth: dict[str, Any]  # for each model that it is labelled for


class Example(NamedTuple):
    site: str
    mentions: list[Mention[Any]]
    is_right: list[bool]  # for each mention; none is, if the page has no author or date
    may_be_none: bool


def author_labels() -> dict[str, dict[str, str]]:
    """For each part of the file, the authors of each page."""
    parts: dict[str, dict[str, str]] = {}
    for name, lines in re.findall(r"(?m)^\[(\w+)\]\n([^[]*)", _LABELS.read_text(encoding="utf-8")):
        rows = re.findall(r"(?m)^((?:[ws]\d+\b ?)+)(.*)", lines)
        parts[name] = {page: authors for pages, authors in rows for page in pages.split()}
    return parts


def name_words(names: str) -> set[str]:
    return set(WORD.findall(names.lower())) - {"dr"}


def fit(examples: list[Example]) -> dict[str, float]:
    """A conditional logit: a page's right mentions compete with its others, and with there being none."""
    examples = [each for each in examples if each.mentions]
    columns = vocabulary(
        ((each.site, [cues for _, cues in each.mentions]) for each in examples), _FEWEST_SITES
    )
    found = [
        {columns[cue] for cue in cues if cue in columns} for each in examples for _, cues in each.mentions
    ]
    starts, places = np.cumsum([0, *map(len, found)]), [place for row in found for place in row]
    rows = sparse.csr_array((np.ones(len(places)), places, starts), (len(found), len(columns)))
    page = np.repeat(np.arange(len(examples)), [len(each.mentions) for each in examples])
    is_right = np.concatenate([each.is_right for each in examples])
    none, is_none = np.array([(each.may_be_none, not any(each.is_right)) for each in examples]).T

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp(rows @ weights)
        total, right = np.bincount(page, odds) + none, np.bincount(page, odds * is_right) + is_none
        slope = rows.T @ (odds / total[page] - odds * is_right / right[page]) + _SHRINKAGE * weights
        return np.log(total / right).sum() + _SHRINKAGE * weights @ weights / 2, slope

    weights = optimize.minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-6).x
    return dict(zip(columns, weights.round(3).tolist(), strict=True))


IS_RIGHT: dict[str, Callable[[Any, Any], bool]] = {
    "titles": lambda title, truth: WORD.findall(title.lower()) == WORD.findall(truth.lower()),
    "authors": lambda names, truth: name_words(names[0]) == name_words(truth.partition(";")[0]),
    "dates": operator.eq,
}


def mentions_in(html: str, url: str) -> dict[str, list[Mention[Any]]]:
    dom = parse_html(html)
    head = read_head(dom)
    found: dict[str, list[Mention[Any]]] = {
        "titles": title_mentions(dom, head, url),
        "authors": [],
        "dates": [],
    }
    if dom.texts:
        blocks = find_blocks(dom)
        page = Surroundings(blocks, find_content(blocks, head), head, find_title(dom, head, url), url)
        found |= {"authors": author_mentions(page, schema_fields(dom, head)), "dates": date_mentions(page)}
    return found


def labelled_pages(data_folder: Path) -> Iterator[Labelled]:
    """All of wcxb, and those of the snippets whose authors are labelled."""
    authors = {page: names for part in author_labels().values() for page, names in part.items()}
    for name in ("wcxb", "snippets"):
        for number, row in enumerate(read_rows(data_folder / "pages" / f"{name}.jsonl.xz")):
            key, day = f"{name[0]}{number}", parse_date(row.get("published") or "")
            truth: dict[str, Any] = {"authors": authors[key]} if key in authors else {}
            if name == "wcxb":
                truth |= {"titles": row["title"]} if row["title"] else {}
                truth |= {"dates": day} if day or not row["published"] else {}  # some labels name no day
            if truth:
                yield Labelled(key, row["url"] or "", row["html"], truth)


def examples_of(page: Labelled, mentions: dict[str, list[Mention[Any]]]) -> Iterator[tuple[str, Example]]:
    """Each with the name of its model. A page teaches nothing if it does not mention the right value."""
    for model, truth in page.truth.items():
        is_right = [IS_RIGHT[model](value, truth) for value, _ in mentions[model]]
        is_declared = model == "dates" and any("declared" in cues for _, cues in mentions[model])
        may_be_none = model != "titles" and not is_declared
        if any(is_right) or (may_be_none and not truth):
            yield model, Example(site_of(page.url) or page.key, mentions[model], is_right, may_be_none)


def training_examples(
    pages: Iterable[tuple[Labelled, dict[str, list[Mention[Any]]]]],
) -> dict[str, list[Example]]:
    """Of these pages and of the made ones. The authors that measure the model are left out."""
    labels = author_labels()
    found: dict[str, list[Example]] = defaultdict(list)
    held_out = labels["seen"] | labels["unseen"]
    made = (Labelled(*page) for page in small_pages())
    for page, mentions in chain(pages, ((page, mentions_in(page.html, page.url)) for page in made)):
        for model, example in examples_of(page, mentions):
            found[model] += [] if model == "authors" and page.key in held_out else [example]
    return found


def save_weights(name: str, weights: dict[str, float]) -> None:
    save_arrays(name, words=np.array(list(weights)), weights=np.array(list(weights.values())))


def train(data_folder: Path) -> None:
    pages = ((page, mentions_in(page.html, page.url)) for page in labelled_pages(data_folder))
    for model, examples in training_examples(pages).items():
        save_weights(model, fit(examples))
