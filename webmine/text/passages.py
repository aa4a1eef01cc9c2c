"""Cut a text into passages: 100 to 200 words in whole sentences, under one heading or on one page.

Those of a judgment also end with each turn, so they may be much shorter.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from urllib.parse import quote

from webmine.text.blocks import Block, BlockKind, placed
from webmine.text.outline import Landmark, blocks_of
from webmine.text.sentences import SENTENCE_END

LEAST_WORDS, MOST_WORDS = 100, 200
_SHORTEST_TAIL = 40  # words; less than this at the end of a section joins the passage before
_LONGEST_WORD = 40  # characters
_WORDS_A_MINUTE = 200
# Chinese and Japanese, then Thai, Lao, Burmese and Khmer, with their rough characters a word.
_UNSPACED = (
    (re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]+"), 1.7),
    (re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"), 3.0),
)
_MAY_BE_UNSPACED = re.compile("[\u0e00-\u17ff\u3040-\ufaff]")
_LEAST_LINKED = 60  # characters; fewer make no list of links
_LINE_END, _BLANK_LINE, _CLAUSE_END, _SPACE, _ANYWHERE = map(
    re.compile, (r"\n+", r"\n\n+", r"[,;:]\s+|[，；、]", r"\s+", r"(?s).{20}")
)
# Where to cut what is too long, best first, each with the words that a piece may have and stay whole.
_LAST_RESORTS = ((_LINE_END, MOST_WORDS), (_CLAUSE_END, 2 * MOST_WORDS), (_SPACE, MOST_WORDS), (_ANYWHERE, 0))
_CUTS_OF_PROSE = ((SENTENCE_END, 0), *_LAST_RESORTS)
_CUTS = {
    BlockKind.CODE: ((_BLANK_LINE, 0), (SENTENCE_END, MOST_WORDS), *_LAST_RESORTS),
    BlockKind.TABLE: ((_LINE_END, 0), (SENTENCE_END, MOST_WORDS), *_LAST_RESORTS),
}


class Passage(NamedTuple):
    position: int  # from 1
    start: int  # in the page's text
    text: str  # the first passage of a section begins with its heading
    headings: tuple[str, ...] = ()  # those that it stands under, outermost first
    anchor: str = ""  # of the nearest heading that has one, or "page=3" in a PDF
    link_share: float = 0.0  # of its characters that stand in lists of links
    opening: tuple[Block, ...] = ()  # the headings that its text begins with
    body_start: int = 0  # in its own text, after those
    speaker: str | None = None  # only in a judgment, where it is empty for the court itself
    paragraph: str = ""  # its printed number in a judgment

    @property
    def heading(self) -> str:
        return " > ".join(self.headings)

    @property
    def body(self) -> str:
        """The text without the headings that open it."""
        return self.text[self.body_start :].strip() if self.opening else self.text

    def in_outer_sections(self) -> list["Passage"]:
        """The passage as the start of each outer section that has no text before its first subsection."""
        return [
            self._replace(headings=self.headings[: self.headings.index(name) + 1], anchor=heading.anchor)
            for heading in self.opening[:-1]
            if heading.anchor and (name := heading.title) in self.headings[:-1]
        ]

    def in_context(self, title: str, excerpt: str | None = None) -> str:
        """What a model is given: the body or an excerpt, after the page's title and the nearest heading."""
        text = self.body if excerpt is None else excerpt
        names = dict.fromkeys(name for name in (title, *self.headings[-1:]) if name)
        return ". ".join([*(name for name in names if not text.startswith(name)), text])

    def url_in(self, page_url: str) -> str:
        """The address that opens the page at this passage."""
        if not self.anchor:
            return page_url
        return f"{page_url.partition('#')[0]}#{quote(self.anchor, safe='=:/?@!$&+,;%')}"


def cut_passages(text: str, outline: Sequence[Landmark] = ()) -> list[Passage]:
    """The passages of a text, which together hold each of its words once.

    >>> [(p.heading, p.body) for p in cut_passages("# Tides\\n\\n## Neap\\n\\nThe weakest.")]
    [('Tides > Neap', 'The weakest.')]
    """
    return cut_blocks(text, list(placed(blocks_of(text, outline, with_inlines=False))))


def cut_blocks(text: str, blocks: list[tuple[int, Block]]) -> list[Passage]:
    blocks = [pair for pair in blocks if pair[1].text.strip()]
    links = _lists_of_links(blocks)
    passages: list[Passage] = []
    for section in _sections(text, blocks):
        opening = tuple(section.opening)
        for start, end in _runs(text, section.stretches):
            run = text[start:end].rstrip()
            start += len(run) - len(run := run.lstrip("\n "))
            share = _covered(links, start, start + len(run)) / len(run)
            body_start = section.stretches[len(opening) - 1].end - start if opening else 0
            place = len(passages) + 1, start, run, section.headings, section.anchor
            passages.append(Passage(*place, share, opening, body_start, section.speaker, section.paragraph))
            opening = ()
    return passages


def minutes_to_read(passages: Sequence[Passage], passage: Passage) -> int:
    """For what a link to the passage leads to: its section with those inside it, else the whole page."""
    if passage.anchor not in ("", "page=1", "slide=1"):
        first = last = passage.position - 1
        while first and passages[first - 1].anchor == passage.anchor:
            first -= 1
        path = (passage if first == last else passages[first]).headings
        for later in passages[last + 1 :]:
            if later.anchor != passage.anchor and not (path and later.headings[: len(path)] == path):
                break
            last += 1
        passages = passages[first : last + 1]
    return max(1, round(sum(estimate_words(each.text) for each in passages) / _WORDS_A_MINUTE))


def estimate_words(text: str) -> float:
    """A quick count of words, also in scripts that are written without spaces."""
    words = float(len(text.split()))
    if not text.isascii() and _MAY_BE_UNSPACED.search(text):
        words += sum(sum(map(len, script.findall(text))) / length for script, length in _UNSPACED)
    return max(words, len(text) / _LONGEST_WORD)


class _Stretch(NamedTuple):
    start: int
    end: int
    cuts: Sequence[tuple[Any, int]]  # those that it may still be cut at


class _Section(NamedTuple):
    headings: tuple[str, ...]
    anchor: str
    opening: list[Block]
    stretches: list[_Stretch]  # one for each heading of the opening, then those of the body
    speaker: str | None
    paragraph: str


def _sections(text: str, blocks: list[tuple[int, Block]]) -> Iterator[_Section]:
    """A heading with no text of its own opens the section that follows it."""
    path: list[Block] = []
    opening: list[Block] = []
    stretches: list[_Stretch] = []
    page, last = "", Block(BlockKind.PARAGRAPH, "")

    def section() -> _Section:
        anchor = page or next((each.anchor for each in reversed(path) if each.anchor), "")
        said = last.speaker if last.turn else None, last.paragraph
        return _Section(tuple(each.title for each in path), anchor, opening, stretches, *said)

    for start, block in blocks:
        end, has_body = start + len(block.text), len(stretches) > len(opening)
        is_heading = block.kind == BlockKind.HEADING and not block.in_box
        is_break = is_heading or block.turn != last.turn
        if has_body and not is_break and block.anchor and "\n\n" not in block.gap:
            # A new page takes over when the sentence that runs on to it has ended.
            found = SENTENCE_END.search(text, max(stretches[-1].end - 2, 0), end)
            start = found.end() if found else end
            stretches[-1] = stretches[-1]._replace(end=start)
        if has_body and (is_break or block.anchor):
            yield section()
            opening, stretches = [], []
        if is_heading:
            path = [*(each for each in path if each.level < block.level), block]
            opening.append(block)
        if block.anchor:
            page = "" if is_heading else block.anchor
        if start < end:
            stretches.append(_Stretch(start, end, _CUTS.get(block.kind, _CUTS_OF_PROSE)))
        last = block
    if stretches:
        yield section()


def _runs(text: str, stretches: list[_Stretch]) -> Iterator[tuple[int, int]]:
    """Fill each passage from the top, so that an edit leaves the passages above it as they were."""
    starts, words = [stretches[0].start], 0.0
    waiting = stretches[::-1]
    while waiting:
        first, last, cuts = stretch = waiting.pop()
        size = estimate_words(text[first:last])
        stays_whole = not cuts or size <= cuts[0][1]
        if words + size <= MOST_WORDS or (stays_whole and words < _SHORTEST_TAIL):
            words += size
        elif words >= LEAST_WORDS or stays_whole:
            starts.append(first)
            words = 0.0
            waiting.append(stretch)
        else:
            places = [first, *(found.end() for found in cuts[0][0].finditer(text, first, last)), last]
            waiting += [_Stretch(a, b, cuts[1:]) for a, b in pairwise(places) if text[a:b].strip()][::-1]
    if len(starts) > 1 and words < _SHORTEST_TAIL:
        starts.pop()
    return pairwise([*starts, stretches[-1].end])


def _lists_of_links(blocks: list[tuple[int, Block]]) -> list[tuple[int, int]]:
    runs = (list(run) for is_links, run in groupby(blocks, lambda pair: pair[1].is_links) if is_links)
    edges = ((run[0][0], run[-1][0] + len(run[-1][1].text)) for run in runs)
    return [(start, end) for start, end in edges if end - start >= _LEAST_LINKED]


def _covered(stretches: list[tuple[int, int]], start: int, end: int) -> int:
    """How many of the characters `start:end` lie in the stretches, which are in order."""
    near = stretches[max(0, bisect_right(stretches, (start,)) - 1) : bisect_right(stretches, (end,))]
    return sum(max(0, min(end, last) - max(start, first)) for first, last in near)
