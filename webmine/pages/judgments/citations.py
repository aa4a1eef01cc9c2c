"""The citations of one judgment: its own, and those of the cases that it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from webmine.pages.judgments.case_names import CaseName, KnownNames, find_case_names, title_of
from webmine.pages.judgments.court import CitationMention
from webmine.pages.judgments.fields import listed
from webmine.pages.judgments.judgment import COURTS
from webmine.text.sentences import SENTENCE_END

_AROUND = 350  # characters that are searched on each side for the ends of a sentence
_HEADING = 80  # characters
_FOOTNOTE_NUMBER = re.compile(r"(?<![\w.,/-])\(?(\d{1,2})\)?\.?\s?$")
_FOOTNOTE_REACH = 20_000  # characters from a footnote back to its mark
_BEFORE_A_CITATION = re.compile(r"\W*(?:(?:etc|(?:which is |as )?reported (?:in|as))\W*)?", re.I)
_PARALLEL = re.compile(r"[\s.()\[\]]*(?:at (?:p\.|page)? ?\d+\W*)?(?:(?P<sign>[:=])|[,;/]|and|also)?[\s(\[]*")


class Cited(NamedTuple):
    citation: str  # empty for a case that is only named
    parallel: str  # the first of the citations that the text gives together for this case; or else its name
    name: str  # "A v. B", if the text says it
    sentence: str


def citation_rows(text: str, fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A judgment's own citations and then the others, as the store keeps them."""
    own = own_citations(text, fields)
    found = [
        *(Cited(citation, citation, "", "") for citation in own),
        *cited_cases(text, own, title_of(fields)),
    ]
    return [one._asdict() | {"is_own": position < len(own)} for position, one in enumerate(found)]


def own_citations(text: str, fields: Mapping[str, Any]) -> list[str]:
    """Those in the header, and one that stands on a line of its own above the text."""
    found = [mention.citation for line in listed(fields, "citations") for mention in _mentions(line)]
    for line in text[:_HEADING].split("\n")[:-1]:
        found += [citation for citation, start, end in _mentions(line) if end - start == len(line.strip())]
    return list(dict.fromkeys(found))


def cited_cases(text: str, own: list[str], title: str = "") -> list[Cited]:
    """Each citation once, with the first sentence that names its case, or else the first that has it.

    Then the cases that are only named, other than the judgment's own.
    """
    mentions = _mentions(text)
    names = list(find_case_names(text, [mention.start for mention in mentions]))
    found: dict[str, Cited] = {}
    known = KnownNames([title])
    for cited in _with_names(text, mentions, names):
        known.add(cited.name)
        if cited.citation not in own and not (
            cited.citation in found and (found[cited.citation].name or not cited.name)
        ):
            found[cited.citation] = cited
    for name in names:
        if name.is_in_prose and known.add(name.name):
            found[name.name] = Cited("", name.name, name.name, _sentence(text, name.start, name.end))
    return list(found.values())


def typed_citation(query: str) -> str:
    """The citation that a query is, in its one spelling; else ""."""
    return next(filter(None, (court.typed_citation(query) for court in COURTS)), "")


def _with_names(text: str, mentions: list[CitationMention], names: list[CaseName]) -> Iterator[Cited]:
    ends = [name.end for name in names]
    marked: dict[str, CaseName] = {}  # by the footnote's number, which may begin anew on each page
    group: list[CitationMention] = []
    passed, name, marked_at = 0, "", None
    for mention in mentions:
        citation, start, end = mention
        if not _is_parallel(text, group, mention, is_named=bool(name)):
            place = bisect_left(ends, start + 1)
            marked |= {one.mark: one for one in names[passed:place] if one.mark}
            before = names[place - 1] if place > passed else None
            number = _FOOTNOTE_NUMBER.search(text, max(group[-1].end if group else 0, start - 6), start)
            marked_at = (
                marked.pop(number[1], None)
                if number and not (before and before.end > number.start())
                else None
            )
            if marked_at and start - marked_at.end > _FOOTNOTE_REACH:
                marked_at = None
            is_beside = before and _BEFORE_A_CITATION.fullmatch(text, before.end, start)
            name = marked_at.name if marked_at else before.name if before and is_beside else ""
            group, passed = [], place
        group.append(mention)
        if marked_at:
            printed = " ".join(text[start:end].split())
            sentence = f"{_sentence(text, marked_at.start, marked_at.end)} [Footnote: {printed}]"
        else:  # a full stop may stand between a name and its citation
            sentence = _sentence(text, group[0].start - 3 * bool(name), end)
        yield Cited(citation, group[0].citation, name, sentence)


def _is_parallel(
    text: str, group: list[CitationMention], mention: CitationMention, *, is_named: bool
) -> bool:
    """After a case's name a comma will do, between citations of two series and of about one year."""
    if not group or not (gap := _PARALLEL.fullmatch(text, group[-1].end, mention.start)):
        return False
    return bool(gap["sign"]) or (
        is_named and all(may_be_parallel(one.citation, mention.citation) for one in group)
    )


def may_be_parallel(first: str, second: str) -> bool:
    years = [int(year[0]) for one in (first, second) if (year := re.search(r"\b\d{4}\b(?!$)", one))]
    return series_of(first) != series_of(second) and (len(years) < 2 or abs(years[0] - years[1]) <= 1)


def series_of(citation: str) -> str:
    return re.sub(r"Supp|[^A-Za-z]", "", citation)


def _mentions(text: str) -> list[CitationMention]:
    """A judgment may cite the cases of any court."""
    found = {mention.start: mention for court in reversed(COURTS) for mention in court.find_citations(text)}
    return [found[start] for start in sorted(found)]


def _sentence(text: str, start: int, end: int) -> str:
    first, last = max(0, start - _AROUND), end + _AROUND
    before, after = (
        list(SENTENCE_END.finditer(text, first, start + 1)),
        SENTENCE_END.search(text, end, last),
    )
    words = text[before[-1].end() if before else first : after.end() if after else last].split()
    if first and not before:
        words[0] = "…"
    if last < len(text) and not after:
        words[-1] = "…"
    return " ".join(words)
