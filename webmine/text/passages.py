"""Cut a text into passages: runs of about 100 to 200 words under one heading, or on one page of a PDF."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from webmine.text.outline import Kind, Landmark, locate, markdown_landmarks
from webmine.text.sentences import SENTENCE_END

LEAST_WORDS, MOST_WORDS = 100, 200
_SHORTEST_TAIL = 40  # words; less than this at the end of a section joins the passage before
_LONGEST_WORD = 40  # characters
_EXCERPT_CHARACTERS = 260
_WORDS_A_MINUTE = 200
# Chinese and Japanese, then Thai, Lao, Burmese and Khmer, with their rough characters a word.
_UNSPACED = (
    (re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]+"), 1.7),
    (re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"), 3.0),
)
# Where to cut what is too long: at lines, else sentences, else clauses, else words, else anywhere.
_CUTS = (re.compile(r"\n+"), SENTENCE_END, *map(re.compile, (r"[,;:]\s+|[，；、]", r"\s+", r"(?s).{20}")))


class Passage(NamedTuple):
    position: int  # from 1
    start: int  # in the page's text
    text: str  # the first passage of a section begins with its heading
    headings: tuple[str, ...] = ()  # those that it stands under, outermost first
    anchor: str = ""  # of the nearest heading that has one, or "page=3" in a PDF
    link_share: float = 0.0  # of its characters that stand in lists of links
    opening: tuple[Landmark, ...] = ()  # the headings that its text begins with

    @property
    def heading(self) -> str:
        return " > ".join(self.headings)

    @property
    def body(self) -> str:
        """The text without the headings that open it."""
        if not self.opening:
            return self.text
        return self.text[self.opening[-1].start + len(self.opening[-1].cue) - self.start :].strip()

    def in_outer_sections(self) -> list["Passage"]:
        """The passage as the start of each outer section that has no text before its first subsection."""
        return [
            self._replace(headings=self.headings[: self.headings.index(name) + 1], anchor=heading.anchor)
            for heading in self.opening[:-1]
            if heading.anchor and (name := _title(heading)) in self.headings[:-1]
        ]

    def in_context(self, title: str, excerpt: str | None = None) -> str:
        """What a model is given: the body or an excerpt, after the page's title and the nearest heading."""
        text = self.body if excerpt is None else excerpt
        names = dict.fromkeys(name for name in (title, *self.headings[-1:]) if name)
        return ". ".join([*(name for name in names if not text.startswith(name)), text])

    def excerpts(self) -> list[str]:
        """Overlapping stretches of about 40 words, which cost a model a third of what the body does."""
        body, start = " ".join(self.body.split()), 0
        excerpts: list[str] = []
        while True:
            end = start + _EXCERPT_CHARACTERS
            if end >= len(body):
                return [*excerpts, body[start:]]
            excerpts.append(body[start : max(body.rfind(" ", start, end), end - _LONGEST_WORD)])
            earliest, latest = start + _EXCERPT_CHARACTERS // 3, end - _LONGEST_WORD
            cuts = (cut.search(body, earliest, latest) for cut in _CUTS)
            start = next(found.end() for found in cuts if found)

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
    landmarks = list(locate(text, outline)) if outline else markdown_landmarks(text)
    links = _Stretches([each for each in landmarks if each.kind == Kind.LINKS])
    passages: list[Passage] = []
    for section in _sections(text, [each for each in landmarks if each.kind != Kind.LINKS]):
        opening = section.opening
        for start, end in _runs(text, section.start, section.end):
            run = text[start:end].rstrip()
            start += len(run) - len(run := run.lstrip("\n "))
            if run:
                share = links.covered(start, start + len(run)) / len(run)
                passages.append(
                    Passage(len(passages) + 1, start, run, section.headings, section.anchor, share, opening)
                )
                opening = ()
    return passages


def minutes_to_read(passages: Sequence[Passage], passage: Passage) -> int:
    """For what a link to the passage leads to: its section with those inside it, else the whole page."""
    if passage.anchor not in ("", "page=1"):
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
    if not text.isascii():
        words += sum(sum(map(len, script.findall(text))) / length for script, length in _UNSPACED)
    return max(words, len(text) / _LONGEST_WORD)


class _Section(NamedTuple):
    start: int
    end: int
    headings: tuple[str, ...]
    anchor: str
    opening: tuple[Landmark, ...]


def _sections(text: str, landmarks: list[Landmark]) -> Iterator[_Section]:
    """A heading with no text of its own opens the section that follows it."""
    path: list[Landmark] = []
    opening: list[Landmark] = []
    start = body = 0
    page = ""
    for landmark in [*landmarks, None]:
        end = landmark.start if landmark else len(text)
        if landmark is None or text[body:end].strip():
            anchor = page or next((each.anchor for each in reversed(path) if each.anchor), "")
            yield _Section(start, end, tuple(map(_title, path)), anchor, tuple(opening))
            start, body, opening = end, end, []
        if landmark and landmark.kind == Kind.PAGE:
            page = landmark.anchor
        elif landmark and landmark.start >= body:
            path = [*(each for each in path if each.level < landmark.level), landmark]
            opening.append(landmark)
            body = landmark.start + len(landmark.cue)


def _title(heading: Landmark) -> str:
    return " ".join(heading.cue.removeprefix("#" * heading.level + " ").split())


def _runs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Fill each passage from the top, so that an edit leaves the passages above it as they were."""
    cuts, words = [start], 0.0
    waiting = [(start, end, 0)]
    while waiting:
        first, last, depth = waiting.pop()
        size = estimate_words(text[first:last])
        if words + size <= MOST_WORDS or depth == len(_CUTS):
            words += size
        elif words >= LEAST_WORDS:
            cuts.append(first)
            words = 0.0
            waiting.append((first, last, depth))
        else:
            places = [first, *(found.end() for found in _CUTS[depth].finditer(text, first, last)), last]
            waiting += [(*piece, depth + 1) for piece in pairwise(places) if piece[0] < piece[1]][::-1]
    if len(cuts) > 1 and words < _SHORTEST_TAIL:
        cuts.pop()
    return pairwise([*cuts, end])


class _Stretches:
    def __init__(self, landmarks: list[Landmark]) -> None:
        self._starts = [each.start for each in landmarks]
        self._ends = [each.start + each.length for each in landmarks]

    def covered(self, start: int, end: int) -> int:
        """How many of the characters `start:end` lie in a stretch."""
        numbers = range(max(0, bisect_right(self._starts, start) - 1), bisect_right(self._starts, end))
        inside = sum(max(0, min(end, self._ends[n]) - max(start, self._starts[n])) for n in numbers)
        return min(inside, end - start)
