"""The day on which a page was published."""

import re
from collections.abc import Iterator
from datetime import date

import numpy as np

from webmine.pages.markup.dom import Dom, Flags, Ints
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import Mark
from webmine.pages.metadata.head import Head

_MONTH_NAMES = (
    "january jan januar jänner janvier enero janeiro gennaio januari января",
    "february feb februar février febrero fevereiro febbraio februari февраля",
    "march mar märz mär mars marzo março maart марта",
    "april apr avril abril aprile апреля",
    "may mai mayo maio maggio mei мая",
    "june jun juni juin junio junho giugno июня",
    "july jul juli juillet julio julho luglio июля",
    "august aug août agosto augustus августа",
    "september sep sept septembre septiembre setembro settembre сентября",
    "october oct oktober okt octobre octubre outubro ottobre октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember dez décembre diciembre dezembro dicembre декабря",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>[^\W\d]{3,10})\.?"
_HAS_YEAR = re.compile(_YEAR)
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?{_MONTH},?[ -](?:de )?{_YEAR}",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        # With slashes the order is known only when one number cannot be a month, or both are the same.
        rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-]{_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>(?P=month))[/-]{_YEAR}",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_PUBLISHED_NAMES = (
    "article:published_time datepublished og:published_time og:article:published_time article:published "
    "citation_publication_date citation_date citation_online_date dc.date.issued dcterms.issued "
    "parsely-pub-date sailthru.date pubdate publishdate publish_date publish-date published_time "
    "publication_date published_at dcterms.created dc.date.created dc.date dcterms.date date datecreated"
)
_LINKED_DATES = [re.compile(rf'"{key}"\s*:\s*"([^"]{{8,40}})"') for key in ("datePublished", "dateCreated")]
_UPDATE = (
    r"(?:\b(?:updated?|modified|revised|edited|reviewed|aktualisiert|aktualisierung|geändert|mise? à jour"
    r"|modifié|actualizad[oa]|atualizad[oa]|aggiornato|bijgewerkt|обновлено)\b|更新)"
)
_UPDATE_LABEL = re.compile(rf"{_UPDATE}(?: (?:on|at|am|le|el|em|il|op))?\W*$", re.IGNORECASE)
_UPDATED_ON = re.compile(
    rf"(?:last )?{_UPDATE}(?:(?!by\b|publi|posted).){{0,28}}?(?:19|20)\d\d(?:[-/.年]\d\d?[-/.月]\d\d?)?",
    re.IGNORECASE | re.DOTALL,
)
_ALSO_PUBLISHED = re.compile(r"publish|entry-date|post-date|created")
_LONGEST_LABEL = 30
_LONGEST_DATE_LINE = 120
_BLOCKS_BEFORE, _BLOCKS_AFTER = 4, 10
_WORDS_BESIDE_A_DATE = 3
_DATE_LABEL = re.compile(
    r"\b(?:published|posted|written|by|dated?|veröffentlicht|von|publié)\b", re.IGNORECASE
)
_SIGNED_OFF = re.compile(r"(?:this entry was |first )?(?:published|posted|written|veröffentlicht)\b", re.I)


def parse_date(text: str) -> date | None:
    """The first whole, unambiguous date in a short text."""
    if not _HAS_YEAR.search(text):
        return None
    found = []
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            month = match["month"]
            try:
                number = int(month) if month.isdecimal() else _MONTHS[month.lower()]
                found.append((match.start(), date(int(match["year"]), number, int(match["day"]))))
            except (KeyError, ValueError):
                continue
    return min(found)[1] if found else None


def declared_date(head: Head) -> date | None:
    """The date in the meta tags or the JSON-LD."""
    linked = (m[1] for key in _LINKED_DATES for data in head.linked_data if (m := key.search(data)))
    named = (head.meta[name] for name in _PUBLISHED_NAMES.split() if name in head.meta)
    texts = [head.meta.get("article:published_time", ""), *linked, *named]
    dates = (parse_date(text[:_LONGEST_DATE_LINE]) for text in texts)
    return next((found for found in dates if found and found != date(1970, 1, 1)), None)


def shown_date(blocks: DomBlocks, content: Flags, url: str) -> date | None:
    """The date that the page shows: marked as such, in its address, or in a line near its headline."""
    return next(filter(None, map(parse_date, _date_texts(blocks, content, url))), None)


def _date_texts(blocks: DomBlocks, content: Flags, url: str) -> Iterator[str]:
    dom = blocks.dom
    marked = dom.tree.css_first("[itemprop~=datePublished], time[pubdate], time.published, abbr.published")
    if marked is not None:
        for name in ("datetime", "content", "title"):
            yield (marked.attributes.get(name) or "")[:_LONGEST_DATE_LINE]
        yield " ".join(marked.text().split())[:_LONGEST_DATE_LINE]
    yield url.partition("?")[0]
    times = np.array(dom.find("time"), np.intp)
    for block in _blocks_near_headline(blocks, content):
        yield from _dates_in(blocks, block, times)
    if len(times) == 1 and not _is_revision(dom, times[0]):
        yield _machine_date(dom, times[0])
    for block in _blocks_near_end(blocks, content):
        if _SIGNED_OFF.match(text := blocks.texts[block]) and len(text) <= _LONGEST_DATE_LINE:
            yield from _dates_in(blocks, block, times, is_signed=True)


def _dates_in(blocks: DomBlocks, block: int, times: Ints, is_signed: bool = False) -> Iterator[str]:
    """The block's <time> elements and then its text, less the dates of later changes."""
    dom, text = blocks.dom, blocks.texts[block]
    first, last = np.searchsorted(dom.text_start[times], (blocks.start[block], blocks.end[block]))
    yield from (_machine_date(dom, each) for each in times[first:last] if not _is_revision(dom, each))
    if _HAS_YEAR.search(text[:_LONGEST_DATE_LINE]) and (is_signed or _is_date_line(text)):
        texts = range(blocks.start[block], blocks.end[block])
        line = "".join(dom.pieces[each] for each in texts if not _is_marked_revision(dom, dom.owner[each]))
        label = blocks.texts[block - 1] if block and _is_update_label(blocks.texts[block - 1]) else ""
        yield _UPDATED_ON.sub(" ", f"{label} {line}").strip()


def _is_revision(dom: Dom, time: int) -> bool:
    start = dom.text_start[time]
    labels = dom.texts[max(start - 1, 0) : start]
    own = dom.text_of(time)[:_LONGEST_DATE_LINE]
    return (
        _is_marked_revision(dom, time) or any(map(_is_update_label, labels)) or bool(_UPDATED_ON.match(own))
    )


def _is_marked_revision(dom: Dom, element: int) -> bool:
    parent = max(dom.parent[element], 0)
    is_wrapped = dom.text_end[parent] - dom.text_start[parent] == 1
    names = " ".join(
        f"{dom.classes[each]} {dom.attributes[each].get('itemprop')}".lower()
        for each in ((element, parent) if is_wrapped else (element,))
    )
    # Blogs call the one date of a post "updated", or "published updated".
    return ("modifi" in names or "updated" in names) and not _ALSO_PUBLISHED.search(names)


def _is_update_label(text: str) -> bool:
    return bool(_UPDATE_LABEL.search(text[-_LONGEST_LABEL:])) and len(text) <= _LONGEST_DATE_LINE


def _machine_date(dom: Dom, element: int) -> str:
    return (dom.attributes[element].get("datetime") or "")[:_LONGEST_DATE_LINE]


def _blocks_near_end(blocks: DomBlocks, content: Flags) -> list[int]:
    """Those round the end of the main text, where a blog signs its posts."""
    closing = len(content) - int(np.argmax(content[::-1]))
    elsewhere = blocks.marked(Mark.RELATED | Mark.NAVIGATION | Mark.COMMENT)
    near = range(max(closing - _BLOCKS_BEFORE, 0), min(closing + _BLOCKS_BEFORE, len(blocks)))
    return [block for block in near if not elsewhere[block]]


def _is_date_line(text: str) -> bool:
    """A sentence that mentions a date does not date the page."""
    if len(text) > _LONGEST_DATE_LINE:
        return False
    label = _DATE_LABEL.search(text)
    return (
        not text.endswith(".")
        or text.count(" ") < 2 + _WORDS_BESIDE_A_DATE
        or bool(label and not label.start())
    )


def _blocks_near_headline(blocks: DomBlocks, content: Flags) -> list[int]:
    """Those after the headline, those before it, and then those round the start of the main text."""
    opening = int(np.argmax(content))
    titles = np.flatnonzero(blocks.marked(Mark.TITLE))
    headline = int(titles[np.argmin(abs(titles - opening))]) if len(titles) else opening
    near = [
        *range(headline + 1, headline + _BLOCKS_AFTER),
        *range(headline, headline - _BLOCKS_BEFORE, -1),
        *range(opening - _BLOCKS_BEFORE, opening + _BLOCKS_BEFORE),
    ]
    elsewhere = blocks.marked(Mark.RELATED | Mark.NAVIGATION | Mark.CODE)
    return [block for block in dict.fromkeys(near) if 0 <= block < len(blocks) and not elsewhere[block]]
