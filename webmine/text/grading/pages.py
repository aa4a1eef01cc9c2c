"""A page as the grader reads it: the stems of its passages, and what its headings and links name."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from webmine.text.blocks import EMPHASIS, STRONG, Block, BlockKind, placed
from webmine.text.languages import stop_words
from webmine.text.matching.density import FUNCTION_WORDS
from webmine.text.outline import Landmark, blocks_of
from webmine.text.passages import Passage, cut_blocks, estimate_words
from webmine.text.tokens import pair_characters, stem, tokenize

MAX_CHARACTERS = 500_000  # that are read of one page
_SENTENCE_WORDS, _PARAGRAPH_WORDS = 8, 30
_TERM_CHARACTERS, _ENTRY_CHARACTERS = 50, 150
_DEFINITION_BLOCKS = 4
_FEWEST_ENTRIES, _IN_ORDER = 30, 0.7  # of entries in no order, half follow an earlier one
_SENTENCE_END = re.compile(r"(?<![. ])[.!?:](?!\w)|[。！？।]")
_PARAMETERS = re.compile(r"(?<=\w)\([^()]*\)")  # "close(stream)" is no heading about streams
_NUMBERING = re.compile(r"^(?:(?:Chapter|Part|Section|Appendix) \w+\.|[A-Z]?[\d.]+\.)\s")
_RELEASE_NOTES = re.compile(r"what.s new in|release notes|change ?log|^(\w+\. ?)*release \d", re.IGNORECASE)

Name = frozenset[str]  # the stems of a heading, a term or the text of a link


class Stemmed(NamedTuple):
    passage: Passage
    body: str  # without the lines that do not count
    words: str  # this and the stems are `spaced`
    stems: str
    length: int  # in words


class Page:
    def __init__(
        self,
        url: str,
        title: str,
        text: str,
        outline: Sequence[Landmark] = (),
        language: str | None = None,
        counted: Callable[[Passage], str] = attrgetter("body"),
    ) -> None:
        """`counted` gives what counts of a passage's text."""
        self.url, self.title, self.text, self.language = url, title, text[:MAX_CHARACTERS], language
        self._blocks = list(placed(blocks_of(self.text, outline)))
        self.passages = cut_blocks(self.text, self._blocks)
        self.stemmed = [self._stem(passage, counted(passage)) for passage in self.passages]
        self.is_release_notes = bool(_RELEASE_NOTES.search(title))

    def name(self, text: str) -> Name:
        return name_of(text, self.language)

    def address_name(self, passage: Passage) -> Name:
        file = unquote(self.url.rstrip("/").rpartition("/")[2]).partition(".")[0]
        return self.name(f"{file} {passage.anchor}".replace("_", " "))

    @cached_property
    def terms(self) -> dict[int, list[Name]]:
        """By a passage's position: what it sets in italics or bold, or on a short line of its own."""
        starts, found = [passage.start for passage in self.passages], defaultdict(list)
        for start, block in self._blocks:
            if block.kind not in (BlockKind.HEADING, BlockKind.CODE) and not block.is_links:
                stressed = [(0, len(block.text))] if _is_term(block) else []
                stressed += [
                    (a, b)
                    for a, b, style, href, _ in block.inlines
                    if style & (EMPHASIS | STRONG) and not href
                ]
                for first, last in stressed:
                    found[bisect_right(starts, start + first)].append(self.name(block.text[first:last]))
        return found

    @cached_property
    def is_index(self) -> bool:
        """Whether it is an index or a glossary: its short entries are many, and in alphabetical order."""
        short = (b.text for _, b in self._blocks if len(b.text) <= _ENTRY_CHARACTERS and len(b.nesting) < 2)
        entries = [text.casefold() for text in short if text[:1].isalpha() and not text.endswith(".")]
        in_order = sum(first <= second for first, second in pairwise(entries))
        return in_order >= max(_FEWEST_ENTRIES, _IN_ORDER * len(entries))

    def links_with(self, stems: Sequence[str]) -> set[tuple[Name, str]]:
        """The name and `href` of each link whose name has any of the stems."""
        return {link for root in stems for link in self._links.get(root, ())}

    @cached_property
    def _links(self) -> dict[str, list[tuple[Name, str]]]:
        links = defaultdict(list)
        for text, href in _named_links([block for _, block in self._blocks], self.is_index):
            for root in (name := self.name(text)):
                links[root].append((name, href))
        return links

    def _stem(self, passage: Passage, body: str) -> Stemmed:
        words = pair_characters(tokenize(body))
        return Stemmed(passage, body, spaced(words), spaced(stem(words, self.language)), len(words))


def spaced(words: Sequence[str]) -> str:
    """Give each word spaces of its own, so that `str.count` counts whole words and phrases."""
    return f" {'  '.join(words)} "


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def prose_share(text: str) -> float:
    """The share of its words in lines that are sentences, and not labels, entries or code."""
    sizes = [(estimate_words(line), line) for line in re.split("[\n\t]", text)]
    prose = sum(
        size
        for size, line in sizes
        if size >= _PARAGRAPH_WORDS or (size >= _SENTENCE_WORDS and _SENTENCE_END.search(line))
    )
    return prose / max(1, sum(size for size, _ in sizes))


@lru_cache(maxsize=50_000)
def name_of(text: str, language: str | None) -> Name:
    words = pair_characters(tokenize(_PARAMETERS.sub("", unnumbered(text))))
    small = FUNCTION_WORDS | stop_words(language) if len(words) > _SENTENCE_WORDS // 2 else _JOINING
    return frozenset(stem([word for word in words if word not in small], language))


_JOINING = FUNCTION_WORDS - {"while", "for", "if", "with"}


def _is_term(block: Block) -> bool:
    return len(block.text) <= _TERM_CHARACTERS and not block.text.endswith((".", ":"))


def _named_links(blocks: list[Block], is_index: bool) -> Iterator[tuple[str, str]]:
    """A link is named by its text, or in an index or a glossary by its entry and the term above that."""
    term, since = "", 0
    for block in blocks:
        links = [inline for inline in block.inlines if inline.href]
        since += 1
        for link in links:
            entry = block.text[: links[0].start] or block.text[: links[0].end]
            if not is_index or len(entry) > _ENTRY_CHARACTERS:
                yield block.text[link.start : link.end], link.href
            elif len(block.nesting) > 1:
                yield f"{term} {entry}", link.href
            else:
                yield entry, link.href
                if since <= _DEFINITION_BLOCKS and not block.nesting:
                    yield term if block.text.endswith(".") else f"{term} {entry}", link.href
        if _is_term(block) and (len(block.nesting) == 1 or not (links or block.nesting)):
            term, since = block.text, 0
