"""Divide a judgment into turns: stretches of one speaker, within one numbered paragraph."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile, zip_longest
from operator import attrgetter

from webmine.pages.judgments.paragraphs import paragraph_numbers
from webmine.pages.judgments.voices import COUNSEL_MODEL, Sentence, voices_of
from webmine.pages.trees import Trees, load_trees
from webmine.text.blocks import Block, BlockKind, Speaker, divide, placed, rejoined, to_text, with_anchors
from webmine.text.sentences import SENTENCE_END

_FEW_WORDS = 40  # an unnumbered paragraph of fewer is joined by the next
_SHORTEST_QUOTATION = 12  # words
_LONGEST_QUOTATION = 60  # sentences
_REPORT_OPENING, _RUNNING_ON = 15_000, 900  # characters
_QUOTES = ('"', "“")

_OTHER_CUTS = re.compile(
    r""":[- ]{0,3}\s*(?=["“])"""  # before a quotation
    r"""|(?:\n|\.["”]? |J[.:]{1,2} ?-? ?)(?=\d{1,3} ?[.)]\s*[A-Z])"""  # before a paragraph's number
)
_HELD = re.compile(r"\bHELD\b|^Held\b", re.M)
_AFTER_HEADNOTE = re.compile(r"(?:CIVIL|CRIMINAL|ORIGINAL|ADVISORY)[A-Z/ ]{1,30}JURISDICTION ?:")
_BARE_NUMBER = re.compile(r"""["“(]?\d{1,3} ?[.)]""")
_CLOSES_QUOTATION = re.compile(r"""["”][\s.,;]*(?:\(.{0,40}\)\W*)?$|[.?]["”]""")
_CLAUSE = re.compile(r"\(\w{1,4}\)|Provided|Explanation")
_EXTRACT = re.compile(r"\b(?:reads?|runs?|reproduc|extract|quot|observ|provides|held|said|stated|terms)")
_LAW = re.compile(r"\b(?:(?:sub-)?section|article|rule|ss?\.|proviso|provisions?|act)\b", re.I)
_DOCUMENT = re.compile(
    r"\b(?:letter|deed|agreement|affidavit|notice|report|resolution|prayer|question|statement|deposition|charge"
    r"|evidence|plaint|complaint|injuries|application|contract|will|circular|conditions?)s?\b"
)


def in_turns(blocks: list[Block], headnote: str) -> list[Block]:
    """The blocks cut where a turn begins, each with its turn, speaker and paragraph."""
    text = to_text(blocks)
    opinion_start = _headnote_end(text, headnote)
    notes = [0, *(found.start() for found in _HELD.finditer(text, 0, opinion_start))]
    head = [each for a, b in pairwise([*notes, opinion_start]) for each in _sentences(text, a, b)]
    for sentence in head:
        sentence.speaker = Speaker.HEADNOTE
    if opinion := list(_sentences(text, opinion_start, len(text))):
        attribute(opinion, load_trees(COUNSEL_MODEL))
    if not (turns := list(_turns(head + opinion))):
        return blocks
    starts = [turn.start for turn in turns]
    parts = divide(_paged_at_turns(blocks, [*starts, len(text)]), starts[1:])
    return [
        block._replace(
            turn=number,
            speaker=turn.speaker,
            paragraph=turn.paragraph,
            is_markdown=block.is_markdown
            and block.kind == BlockKind.HEADING,  # an outline skips typed blocks
        )
        for number, (turn, part) in enumerate(zip(turns, parts, strict=True), 1)
        for block in part
    ]


def _headnote_end(text: str, headnote: str) -> int:
    """The archive's header marks its headnote. That of a law report ends where the jurisdiction is named."""
    end = 0
    for line in filter(None, map(str.strip, headnote.split("\n"))):
        if (place := text.find(line, end, end + len(line) + _REPORT_OPENING)) >= 0:
            end = place + len(line)
    if end:
        return end
    found = _AFTER_HEADNOTE.search(text, 0, _REPORT_OPENING)
    return found.start() if found and _HELD.search(text, 0, found.start()) else 0


def _sentences(text: str, start: int, end: int) -> Iterator[Sentence]:
    cuts = {found.end() for cut in (SENTENCE_END, _OTHER_CUTS) for found in cut.finditer(text, start, end)}
    first = start
    for last in sorted({*cuts, end}):
        if (own := text[first:last].strip()) and not _BARE_NUMBER.fullmatch(own):
            place = text.index(own, first)
            yield Sentence(own, place, opens_paragraph=first == start or text.endswith("\n\n", 0, place))
            first = last


def attribute(sentences: list[Sentence], counsel: Trees) -> None:
    """Give the sentences of an opinion their speakers and paragraphs."""
    for sentence, speaker in zip(sentences, voices_of(sentences, counsel), strict=True):
        sentence.speaker = speaker
    start = 1
    while start < len(sentences):
        quoted = _quoted(sentences[start - 1], sentences[start : start + _LONGEST_QUOTATION])
        if sum(each.words for each in quoted) >= _SHORTEST_QUOTATION:
            speaker = _source(sentences[max(start - 3, 0) : start], quoted)
            for sentence in quoted:
                sentence.speaker, sentence.is_quoted = speaker, True
        start += len(quoted) or 1
    for sentence, number in zip(sentences, paragraph_numbers(sentences), strict=True):
        sentence.paragraph = number


def _quoted(before: Sentence, rest: list[Sentence]) -> list[Sentence]:
    """The quotation that `rest` begins with, if any."""
    first = rest[0]
    if first.text.startswith(_QUOTES) and (before.introduces or first.opens_paragraph):
        for count, (sentence, following) in enumerate(zip_longest(rest, rest[1:]), 1):
            if _CLOSES_QUOTATION.search(sentence.text, 1):
                return rest[:count]
            if following and sentence.introduces and following.text.startswith(_QUOTES):
                break
    elif not (before.introduces and _EXTRACT.search(before.text)):
        return []
    # Without a closing mark, only its first paragraph and the clauses after that are sure.
    return [first, *takewhile(lambda each: not each.opens_paragraph or _CLAUSE.match(each.text), rest[1:])]


def _source(before: list[Sentence], quoted: list[Sentence]) -> str:
    """Whose words are quoted. Those of a letter or a witness have no speaker."""
    lead = before[-1]
    if lead.speaker == Speaker.LOWER_COURT or ("forum finds" in lead.cues and "other case" not in lead.cues):
        return Speaker.LOWER_COURT
    if "Whether" in quoted[0].text[:15]:
        return ""
    if lead.is_quoted:
        return lead.speaker
    if lead.cues & {"precedent", "other case"} or (_LAW.search(lead.text) and _EXTRACT.search(lead.text)):
        return Speaker.QUOTATION
    if _DOCUMENT.search(lead.text):
        return Speaker.COUNSEL if "urges" in lead.cues and lead.speaker == Speaker.COUNSEL else ""
    if any("precedent" in sentence.cues for sentence in before):
        return Speaker.QUOTATION
    if "forum" in lead.cues and "statute" not in lead.cues:
        return Speaker.LOWER_COURT
    return Speaker.QUOTATION if any(_LAW.search(each.text) for each in (lead, quoted[0])) else ""


def _turns(sentences: list[Sentence]) -> Iterator[Sentence]:
    """The first sentence of each."""
    for _, run in groupby(sentences, attrgetter("speaker", "paragraph")):
        words = 0
        for sentence in run:
            if not words or (sentence.opens_paragraph and words >= _FEW_WORDS):
                words = 0
                yield sentence
            words += sentence.words


def _paged_at_turns(blocks: list[Block], starts: list[int]) -> list[Block]:
    """A new page takes over when the turn that runs on to it has ended, unless that goes on for long."""
    pages = {}
    for place, block in placed(blocks):
        if block.anchor.startswith("page="):
            following = starts[bisect_left(starts, place)]
            pages[following if following - place < _RUNNING_ON else place] = block.anchor
    unpaged = (block._replace(anchor="") if block.anchor.startswith("page=") else block for block in blocks)
    return with_anchors(rejoined(unpaged), pages) if pages else blocks
