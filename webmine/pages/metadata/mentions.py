"""Choose among the titles, names or dates that a page mentions, by fitted weights of their cues."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import islice, repeat
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from webmine.pages.markup.dom import Flags
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import Mark
from webmine.pages.metadata.head import Head

Value = TypeVar("Value")
LONGEST_LINE = 200  # characters; a longer block is prose
_STEPS = (-20, -8, -3, -1, 0, 1, 2, 4, 8, 16, 40)
_MARKS = [(f"in {mark.name}", mark.value) for mark in Mark]
_LINKED_TYPES = ("Article", "Posting", "Product", "ItemList")
_SHORTEST_PARAGRAPH = 100
_TITLE_COMPARED = 40
_ANCESTORS = 4
_MOST_MARKED, _MOST_TEXTS = 12, 30
_COMMENTS_HEADING = re.compile(
    r"(?:(?:\d+|one|all|readers?'?s?|customer) )?(?:(?:comments?|responses?|reviews|kommentare?|commentaires?"
    r"|coment[aá]rios?|commenti|reacties|komentarze|комментари\w+)\W*\d*\W*$"
    r"|(?:thoughts?|responses?) (?:on|to) \W)"
)
_TEASERS_HEADING = re.compile(
    "related|more |you m|read (?:more|next)|recent|latest|popular|recommended|similar|ähnliche|weitere|à lire"
)


class Mention(NamedTuple, Generic[Value]):
    """A cue is any fact as text, such as "named byline". Training gives a weight to those that recur."""

    value: Value
    cues: list[str]


def likeliest(mentions: list[Mention[Value]], weights: Mapping[str, float], none: float = 1) -> Value | None:
    """The value whose mentions have the highest odds together, if those beat the odds of there being none."""
    odds: dict[Value | None, float] = defaultdict(float, {None: none})
    for value, cues in mentions:
        odds[value] += math.exp(sum(map(weights.get, dict.fromkeys(cues), repeat(0.0))))
    return max(odds, key=odds.__getitem__)


def about(count: int) -> int:
    """A number as a cue: exact while it is small, and ever rougher beyond."""
    return bisect_left(_STEPS, count)


class Surroundings:
    """The places round a page's headline and main text where bylines and date lines stand."""

    def __init__(self, blocks: DomBlocks, content: Flags, head: Head, title: str, url: str) -> None:
        self.blocks, self.dom, self.content, self.head, self.url = blocks, blocks.dom, content, head, url
        paragraphs = content & (blocks.chars - blocks.link_chars >= _SHORTEST_PARAGRAPH)
        self.opening = int(np.argmax(paragraphs if paragraphs.any() else content))
        self.closing = len(content) - 1 - int(np.argmax(content[::-1]))
        headings = np.flatnonzero(blocks.marked(Mark.HEADING)).tolist()
        self.headline = self._headline(headings, title)
        self.by_headline = range(max(self.headline - 3, 0), min(self.headline + 7, len(content)))
        self._counts_of_names = np.bincount(blocks.name_of)
        self.is_elsewhere = self._others(headings) | blocks.marked(Mark.CODE)

    def _headline(self, headings: list[int], title: str) -> int:
        blocks, opening = self.blocks, title[:_TITLE_COMPARED].lower()
        found = [each for each in headings if blocks.texts[each][:_TITLE_COMPARED].lower() == opening]
        found = found or np.flatnonzero(blocks.marked(Mark.TITLE)).tolist()
        return min(found, key=lambda each: abs(each - self.opening), default=int(np.argmax(self.content)))

    def _others(self, headings: list[int]) -> Flags:
        """Comments and teasers. Some forums call every post a comment, and some blogs their whole page."""
        blocks, top = self.blocks, max(self.opening, self.headline)
        others = blocks.marked(Mark((Mark.COMMENT | Mark.RELATED).value & ~blocks.marks.item(self.headline)))
        others[: top + 1] = False
        for each in (each for each in headings if each > top):
            text = blocks.texts[each][:_TITLE_COMPARED].lower()
            if _COMMENTS_HEADING.match(text) or (each >= self.closing and _TEASERS_HEADING.match(text)):
                others[each:] = True
                break
        return others

    @cached_property
    def lines(self) -> list[int]:
        """The blocks worth reading, in page order."""
        marked = self.blocks.marked(Mark.BYLINE | Mark.TIME) & ~self.is_elsewhere
        near = {
            *range(self.headline - 6, self.headline + 20),
            *range(self.opening - 12, self.opening + 4),
            *range(self.closing - 4, self.closing + 8),
            *np.flatnonzero(marked)[:_MOST_MARKED].tolist(),
        }
        count, is_elsewhere = len(marked), self.is_elsewhere.data
        return [each for each in sorted(near) if 0 <= each < count and not is_elsewhere[each]]

    def texts_of(self, block: int) -> range:
        return range(self.blocks.start.item(block), self.blocks.end.item(block))[:_MOST_TEXTS]

    def text_before(self, text: int) -> str:
        """What may be the label of a text, as the headline is not."""
        return self.dom.texts[text - 1] if text and self.block_of(text - 1) != self.headline else ""

    def block_of(self, text: int) -> int:
        return bisect_right(self.blocks.start.data, text) - 1

    def names_round(self, element: int) -> list[tuple[str, ...]]:
        """The words that name the element and its nearest ancestors, from the inside out."""
        blocks = self.blocks
        return [blocks.names[blocks.name_of[each]] for each in islice(self.dom.lineage(element), _ANCESTORS)]

    def cues(self, element: int, block: int) -> list[str]:
        """Where an element stands, and what its markup calls it."""
        names, marks = self.names_round(element), self.blocks.marks.item(block)
        alike = self._counts_of_names[self.blocks.name_of[element]]
        return [
            f"from headline {about(block - self.headline)}",
            f"from opening {about(block - self.opening)}",
            f"from closing {about(block - self.closing)}",
            f"in main text {self.content.item(block)}",
            f"by the headline {block in self.by_headline}",
            f"length {about(len(self.blocks.texts[block]) // 10)}",
            f"alike {about(int(alike)) if names and len(names[0]) > 1 else None}",
            *[cue for cue, bit in _MARKS if marks & bit],
            *[f"named {word}" for words in names for word in words],
        ]

    @cached_property
    def _kind(self) -> list[str]:
        """What tells an article or a thread from a listing, whose names and dates are other pages' own."""
        chars, linked = self.blocks.chars[self.content], "".join(self.head.linked_data)
        return [
            f"og:type {self.head.meta.get('og:type', '').lower()}",
            f"front page {self.url.partition('?')[0].strip('/').count('/') == 2}",
            f"words in the address {about(self.url.count('-'))}",
            f"prose {5 * int(chars[chars > LONGEST_LINE].sum()) // max(int(chars.sum()), 1)}",
            f"a forum {self.blocks.marked(Mark.FORUM).item(self.opening)}",
            *(f"linked {name}" for name in _LINKED_TYPES if f'{name}"' in linked),
        ]

    def in_context(self, declared: list[Mention[Value]], shown: list[Mention[Value]]) -> list[Mention[Value]]:
        """All mentions, with cues from the others and from the kind of page. `shown` is in page order."""
        times_declared, times_shown = (Counter(each.value for each in part) for part in (declared, shown))
        places = {value: place for place, value in enumerate(times_shown)}
        page = [*self._kind, f"values shown {about(len(places))}"] if declared or shown else []
        for part, mentions in (("declared", declared), ("shown", shown)):
            of_page = [part, *(f"{part}: {cue}" for cue in page)] if mentions else []
            for value, cues in mentions:
                agreement = [
                    f"declared {value in times_declared} of {bool(declared)}",
                    f"few values {len(places) < 3}, {'by the headline True' in cues}",
                    f"times {about(times_shown[value])}",
                    f"place {about(places.get(value, -1))}",
                ]
                cues += of_page + [f"{part}: {cue}" for cue in agreement]
        return declared + shown
