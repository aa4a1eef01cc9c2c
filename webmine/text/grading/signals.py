"""What the words of some pages say about a wording, passage by passage. Shares run from 0 to 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin

from webmine.text.grading.pages import Name, Page, Stemmed, prose_share, spaced
from webmine.text.grading.standing import standing
from webmine.text.grading.wordings import is_question, subject_words
from webmine.text.languages import stop_words
from webmine.text.matching import bm25
from webmine.text.passages import MOST_WORDS, Passage
from webmine.text.tokens import pair_characters, stem, tokenize

_LIKELIEST = 4  # passages that speak for a page
_MOST_WORDS = 60  # of a question
_USUAL_LENGTH = 0.6 * MOST_WORDS
_OPENING_CHARACTERS = 200  # of spaced stems: a first sentence
_OFTEN = 3  # uses in a passage
_ADDED_PAGES = 10  # so that a word which all of a few pages have still counts
_NAMING = 0.5  # how near the name of a link must be to count at all


class Proposal(NamedTuple):
    """A page that an engine, or the store, has found."""

    page: Page
    rank: int
    nearest: int = 0  # the position of a passage that its vector speaks for


class Corpus(NamedTuple):
    """Where the pages come from."""

    size: int
    holders: Callable[[str, str | None], int]  # the number of pages with a word of a language
    pages: Sequence[Page]  # those whose links and abbreviations count


@dataclass(slots=True)
class Evidence:
    number: int  # of its proposal
    passage: Passage
    text: str  # what a model reads
    name: str  # the page's title and the passage's heading
    signals: dict[str, float]
    is_nearest: bool = False
    standing: float = 0  # in a judgment; it is added to the merit


def corpus_of(pages: Sequence[Page]) -> Corpus:
    def holders(word: str, language: str | None) -> int:
        root = spaced(stem([word], language))
        return sum(any(root in part.stems for part in page.stemmed) for page in pages)

    return Corpus(len(pages), holders, pages)


class Terms:
    """A wording's words in one language, each weighted by its rarity."""

    def __init__(self, wording: str, language: str | None, corpus: Corpus) -> None:
        words = subject_words(wording, language)[:_MOST_WORDS]
        self.words = dict(zip(stem(words, language), words, strict=True))
        total = corpus.size + _ADDED_PAGES
        rarities = [math.log(total / (corpus.holders(word, language) + 0.5)) for word in self.words.values()]
        self.rare_words = sum(rarities) / math.log(total / 0.5)  # as many as it is worth, in any collection
        self.weights = {
            root: rarity / sum(rarities) for root, rarity in zip(self.words, rarities, strict=True)
        }
        self.phrase = spaced(stem(pair_characters(tokenize(wording)), language))
        self._is_question = is_question(wording)
        self._spaced = [(spaced([root]), weight) for root, weight in self.weights.items()]

    def frequency(self, part: Stemmed, page: Page) -> float:
        """BM25, as a share of the most that it can be. An answer need not repeat the question above it."""
        stems = part.stems
        if self._is_question:
            stems += spaced([*page.name((page.title, *part.passage.headings)[-1])])
        counts = ((weight, stems.count(root)) for root, weight in self._spaced)
        length = part.length / _USUAL_LENGTH
        return sum(weight * bm25.saturation(n, length) for weight, n in counts if n) / (bm25.K1 + 1)

    def coverage(self, stems: str) -> float:
        return sum(weight for root, weight in self._spaced if root in stems)

    def as_typed(self, words: str) -> float:
        """Coverage by the words or their plurals: "generations" does not pass for "generators"."""
        return sum(
            self.weights[root]
            for root, word in self.words.items()
            if any(map(words.__contains__, _numbers(word)))
        )

    def share_in(self, name: Name) -> float:
        return sum(self.weights[root] for root in name if root in self.weights)

    def nearness(self, name: Name) -> float:
        """1 if the name has all the words and no others."""
        share = self.share_in(name)
        return share and share * math.sqrt(len(name & self.weights.keys()) / len(name))

    def pairs_in(self, stems: str) -> float:
        """The share of neighbouring words that stand together. One word must come early, or often."""
        if pairs := [spaced(pair) for pair in pairwise(self.weights)]:
            return sum(pair in stems for pair in pairs) / len(pairs)
        word = spaced([*self.weights])
        return word in stems[:_OPENING_CHARACTERS] or stems.count(word) >= _OFTEN


class Examination:
    """One wording in one corpus."""

    def __init__(self, wording: str, corpus: Corpus) -> None:
        self.terms = cache(lambda language: Terms(wording, language, corpus))
        # By address and anchor: how near the best link from each page is.
        self.links: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        self._indexes = {page.url for page in corpus.pages if page.is_index}
        for page in corpus.pages:
            terms = self.terms(page.language)
            for name, href in page.links_with([*terms.weights]):
                if (nearness := terms.nearness(name)) >= _NAMING:
                    url, anchor = _resolved(page.url, href)
                    sources = self.links[url][anchor]
                    sources[page.url] = max(nearness, sources.get(page.url, 0))

    def most_linked(self, most: int) -> list[str]:
        def weight(url: str) -> float:
            return sum(near**4 for sources in self.links[url].values() for near in sources.values())

        return sorted(self.links, key=lambda url: (-weight(url), url))[:most]

    def evidence(self, proposals: Sequence[Proposal]) -> list[Evidence]:
        """Of each page's likeliest passages."""
        by_page = [[*self._examine(number, proposal)] for number, proposal in enumerate(proposals)]
        rows = [row for own in by_page for row in own]
        best = max((row.signals["frequency"] for row in rows), default=0) or 1
        for own, agreement in zip(by_page, _agreements(proposals, by_page), strict=True):
            for row in own:
                row.signals["lead"] = row.signals["frequency"] / best
                row.signals["agreement"] = agreement
        return rows

    def _examine(self, number: int, proposal: Proposal) -> Iterator[Evidence]:
        page, terms = proposal.page, self.terms(proposal.page.language)
        parts = [part for part in page.stemmed if part.length]
        frequencies = [terms.frequency(part, page) for part in parts]
        masses: dict[tuple[str, ...], float] = defaultdict(float)
        for part, frequency in zip(parts, frequencies, strict=True):
            masses[part.passage.headings] += frequency**2
        links = self.links.get(page.url, {})
        others = [near for each in links.values() for url, near in each.items() if url != page.url]
        entries = [near for each in links.values() for url, near in each.items() if url in self._indexes]
        of_page = {
            "title": terms.nearness(page.name(page.title)),
            "page_link": max(others, default=0),
            "index_entry": max(entries, default=0) ** 3,
            "index": page.is_index,
            "page_mass": math.log1p(sum(masses.values())),
            "focus": math.sqrt(sum(masses.values()) / max(1, len(parts))),
            "rank": -math.log(proposal.rank),
            "release_notes": page.is_release_notes,
        }

        # A page is read from its first sentence, and not from a synopsis.
        first = next((part for part in parts[:2] if prose_share(part.body)), parts and parts[0])

        def placed(part: Stemmed) -> tuple[Passage, float, float]:
            """It as the start of the section that is best named, the nearness of that name, and of a link."""
            passage, is_first = part.passage, part is first
            starts = [passage, *passage.in_outer_sections()] if passage.opening else []
            named = [(terms.nearness(page.name(each.headings[-1])), each) for each in starts]
            nearness, start = max(named, key=lambda pair: pair[0], default=(0.0, passage))
            anchors = [each.anchor for each in passage.opening if each.anchor] + [""] * is_first
            link = max((near for anchor in anchors for near in links.get(anchor, {}).values()), default=0)
            return start, max(nearness, of_page["title"] * is_first), link

        places = [placed(part) for part in parts]
        standings = [standing(part.passage, len(page.passages)) for part in parts]
        order = sorted(
            range(len(parts)), key=lambda n: -frequencies[n] - max(places[n][1:]) / 2 - standings[n] / 8
        )[:_LIKELIEST]
        order += [
            n for n, part in enumerate(parts) if part.passage.position == proposal.nearest and n not in order
        ]
        for n in order:
            part, (passage, opens, link) = parts[n], places[n]
            names = [page.title, *part.passage.headings]
            around = spaced([root for name in names for root in page.name(name)])
            heading = page.name(names[-1])
            heading_words = pair_characters(tokenize(names[-1]))
            with_heading = spaced(stem(heading_words, page.language)) + part.stems
            coverage = terms.coverage(part.stems + around)
            signals = of_page | {
                "frequency": frequencies[n],
                "strength": math.log1p(frequencies[n] * terms.rare_words),
                "coverage": coverage,
                "has_all": coverage > 0.999,
                "as_typed": terms.as_typed(part.words + spaced(tokenize(" ".join(names)))),
                "pairs": terms.pairs_in(with_heading),
                "phrase": terms.phrase in with_heading,
                "first_sentence": terms.coverage(part.stems[:_OPENING_CHARACTERS]),
                "heading": terms.nearness(heading) * terms.as_typed(spaced(heading_words)),
                "in_headings": terms.coverage(around),
                "opens": opens**2,
                "term": max(map(terms.nearness, page.terms.get(passage.position, ())), default=0) ** 2,
                "link": link**2,
                "address": terms.share_in(page.address_name(passage)),
                "section_mass": math.log1p(masses[part.passage.headings]),
                # A page explains its subject before the special cases. In a judgment, `standing` decides.
                "early": -math.log(passage.position) if passage.speaker is None else 0,
                "prose": prose_share(part.body),
                "links": passage.link_share,
            }
            text, name = part.passage.in_context(page.title, part.body), passage.in_context(page.title, "")
            is_nearest = passage.position == proposal.nearest
            yield Evidence(number, passage, text, name, signals, is_nearest, standings[n])


def _agreements(proposals: Sequence[Proposal], by_page: list[list[Evidence]]) -> list[float]:
    """How much more than the usual page each is like the others, by tf-idf. Likely pages have more say."""
    counts, votes = [], []
    for proposal, rows in zip(proposals, by_page, strict=True):
        page, small = proposal.page, _stop_stems(proposal.page.language)
        stems = page.stemmed[rows[0].passage.position - 1].stems.split() if rows else []
        counts.append(Counter(root for root in (*stems, *page.name(page.title)) if root not in small))
        votes.append((0.01 + rows[0].signals["coverage"] ** 2 if rows else 0.01) / proposal.rank)
    holders = Counter(root for own in counts for root in own)
    vectors, centre = [], defaultdict[str, float](float)
    for own, vote in zip(counts, votes, strict=True):
        weights = {
            root: math.log1p(n) * (1 + math.log(len(counts) / holders[root])) for root, n in own.items()
        }
        length = math.hypot(*weights.values())
        vectors.append({root: weight / length for root, weight in weights.items()})
        for root, weight in vectors[-1].items():
            centre[root] += vote * weight
    cosines = [
        sum(weight * (centre[root] - vote * weight) for root, weight in vector.items())
        / (sum(votes) - vote or 1)
        for vector, vote in zip(vectors, votes, strict=True)
    ]
    usual = sum(cosines) / max(1, len(cosines))
    return [math.log((cosine + 0.02) / (usual + 0.02)) for cosine in cosines]


@cache
def _stop_stems(language: str | None) -> frozenset[str]:
    return frozenset(stem([*stop_words(language)], language))


def _numbers(word: str) -> list[str]:
    """An English word's singular and plural, spaced, among some that are no words."""
    root = word.removesuffix("s").removesuffix("e").rstrip("iy")
    return [f" {root}{ending} " for ending in ("", "s", "e", "es", "y", "ys", "ies")] + [f" {word} "]


def _resolved(base: str, href: str) -> tuple[str, str]:
    try:
        url, anchor = urldefrag(urljoin(base, href))
    except ValueError:
        return "", ""
    return url, unquote(anchor)
