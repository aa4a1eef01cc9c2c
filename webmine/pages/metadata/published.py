"""The day on which a page was published."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import accumulate
from typing import NamedTuple

from webmine.pages.metadata.head import Head
from webmine.pages.metadata.mentions import LONGEST_LINE, Mention, Surroundings, about, likeliest
from webmine.pages.metadata.names import word_set
from webmine.pages.word_weights import load_word_weights

_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari stycznia ledna ocak января январь",
    "february februar février fevrier febrero fevereiro febbraio februari lutego února şubat февраля февраль",
    "march märz mrz mars marzo março maart mrt maret marca března mart марта",
    "april avril abril aprile kwietnia dubna nisan апреля апрель",
    "may mai mayo maio maggio mei maja května mayıs мая май",
    "june juni juin junio junho giugno czerwca června haziran июня июнь",
    "july juli juillet julio julho luglio lipca července temmuz июля июль",
    "august août agosto augustus augusti agustus sierpnia srpna ağustos августа",
    "september septembre septiembre setembro settembre września září eylül сентября сентябрь",
    "october oktober octobre octubre outubro ottobre października října ekim октября октябрь",
    "november novembre noviembre novembro listopada listopadu kasım ноября ноябрь",
    "december dezember décembre diciembre dezembro dicembre desember grudnia prosince aralık декабря декабрь",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] not in ("jui", "červ", "čer")  # June or July
}
_A_YEAR = r"(?P<year>(?:19|20)\d\d)"
_A_MONTH = r"(?P<month>[^\W\d]{3,12})\.?"
YEAR = re.compile(_A_YEAR)
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{_A_YEAR}(?:[-/.]|[年년] ?)(?P<month>\d\d?)(?:[-/.]|[月월] ?)(?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?: ?(?:st|nd|rd|th|er)|\.)?[ .-](?:of |de )?"
        rf"{_A_MONTH}(?: ?,)?[ .-](?:de )?{_A_YEAR}",
        rf"\b{_A_MONTH} (?P<day>\d\d?)(?: ?(?:st|nd|rd|th))?(?: ?,|\.)? {_A_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_A_YEAR}",
        # With slashes the order is known only when one number cannot be a month, or both are the same.
        rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_A_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-]{_A_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>(?P=month))[/-]{_A_YEAR}",
        rf"^{_A_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_PUBLISHED_NAMES = (
    "article:published_time datepublished og:published_time og:article:published_time article:published "
    "citation_publication_date citation_date citation_online_date dc.date.issued dcterms.issued "
    "parsely-pub-date sailthru.date pubdate publishdate publish_date publish-date published_time "
    "publication_date published_at dcterms.created dc.date.created dc.date dcterms.date date datecreated "
    "published-date"
)
_LINKED_DATE = re.compile(r'"(datePublished|dateCreated)"\s*:\s*"([^"]{8,40})"')
_CHANGE_LABEL = re.compile(
    r"(?:updated?|modified|revised|edited|reviewed|aktualisiert|aktualisierung|geändert|bearbeitet"
    r"|mise? à jour|modifié|actualizad[oa]|atualizad[oa]|aggiornato|bijgewerkt|обновлено|更新日?)"
    r"(?: (?:on|at|am|le|el|em|il|op))?\W*(?:\w+day\W*|\w{2,3}[,.]? )?$"
)
_MEMBER_LABEL = re.compile(
    r"(?:\b(?:join(?:ed| date)|regist(?:ered|r)|enregistr|member since"
    r"|last (?:seen|visit|activ|online|login|post|repl)|(?:dabei|mitglied) seit|beigetreten|anmeld|angemeldet"
    r"|inscri|membre depuis|mi?embro d|ingreso|se unió|iscri|lid (?:sinds|geworden)|geregistreerd|dołączy"
    r"|rejestracj|зарегистр|регистрац|на форуме с|kayıt|katılım|bergabung|blev medlem)"
    r"|注册|註冊|加入|登録|가입)[^\d»|•·]{0,18}$"
)
_MEMBER_MARKUP = word_set("joined joindate registered postprofile userinfo userstats")
_DATE_LABEL = re.compile(r"\W*(?:$|by\b|von\b)|(?:\w+ ){0,3}(?:publi|posted|written|updated|veröffentlicht)")
_PUBLISHED_LABEL = re.compile(
    r"(?:publi|posted|written|veröffentlicht|erschienen|опубликован|发[表布])\D{0,14}$"
)
_ALSO_PUBLISHED = re.compile("publish|entry-date|post-date|created")
_CLOCK = re.compile(r"\d[:h]\d\d")
_WORD = re.compile(r"[^\W\d]+|[^\w\s]")
_CHANGED = "a change"
_ODDS_OF_NONE = 0.6  # below even, since the training labels leave out many a date that is shown
_LONGEST_LABEL, _WORDS_IN_A_DATE_LINE, _MOST_TIMES = 40, 6, 8


class _Shown(NamedTuple):
    text: int  # the number of the text in which it begins
    element: int
    day: date
    label: str
    rest: str
    cues: list[str]


def parse_date(text: str) -> date | None:
    """The first whole, unambiguous date in a short text."""
    return next((day for _, _, day in _dates_in(text)), None)


def _dates_in(text: str) -> Iterator[tuple[int, int, date]]:
    """The start, end and day of each. Only what stands round a year is searched."""
    read_to = 0
    for year in YEAR.finditer(text):
        start, end = max(year.start() - 30, read_to), year.end() + 12
        matches = (match for spelling in _SPELLINGS for match in spelling.finditer(text, start, end))
        for match in (each for each in matches if each.start("year") == year.start()):
            month = match["month"]
            try:
                number = int(month) if month.isdecimal() else MONTHS[month.lower()]
                yield match.start(), match.end(), date(int(year[0]), number, int(match["day"]))
            except (KeyError, ValueError):
                continue
            read_to = match.end()
            break


def declared_date(head: Head) -> date | None:
    """The date in the meta tags or the JSON-LD."""
    return next((mention.value for mention in _declared(head)), None)


def find_published(page: Surroundings) -> date | None:
    return likeliest_date(date_mentions(page), load_word_weights("dates").weights)


def likeliest_date(mentions: list[Mention[date]], weights: Mapping[str, float]) -> date | None:
    """A page that declares a date has one. The day of a change serves only where there is no other."""
    none = 0 if any("declared" in cues for _, cues in mentions) else _ODDS_OF_NONE
    unchanged = [mention for mention in mentions if _CHANGED not in mention.cues]
    if day := likeliest(unchanged, weights, none):
        return day
    if changed := likeliest(mentions, weights, none):
        beside = [each for each in unchanged if each.value < changed and "by the headline True" in each.cues]
        return likeliest(beside, weights, 0) or changed
    return None


def date_mentions(page: Surroundings) -> list[Mention[date]]:
    declared = list(_declared(page.head))
    # Time zones part a day from the next. Anything later than that is a change, labelled or not.
    latest = declared[0].value + timedelta(1) if declared else date.max
    found = sorted(each for each in (*_written(page), *_marked(page)) if each.day <= latest)
    shown = [Mention(each.day, _cues(page, each)) for each in found if not _is_a_members(page, each)]
    if (day := parse_date(page.url.partition("?")[0])) and day <= latest:
        shown.append(Mention(day, ["in the address"]))
    if declared:
        shown = [mention for mention in shown if _CHANGED not in mention.cues]
        for day, cues in shown:
            cues.append(f"days after {max((day - declared[0].value).days, -2)}")
    return page.in_context(declared, shown)


def _declared(head: Head) -> Iterator[Mention[date]]:
    linked = dict(reversed(_LINKED_DATE.findall("".join(head.linked_data))))  # the first of each kind
    named = {name: head.meta[name] for name in _PUBLISHED_NAMES.split() if name in head.meta}
    texts = {"article:published_time": "", "datePublished": ""} | linked | named  # in this order
    is_first = True
    for source, text in texts.items():
        if (day := parse_date(text[:LONGEST_LINE])) and day != date(1970, 1, 1):
            yield Mention(day, [f"from {source}", f"declared first {is_first}"])
            is_first = False


def _written(page: Surroundings) -> Iterator[_Shown]:
    dom = page.dom
    for block in (each for each in page.lines if YEAR.search(page.blocks.texts[each], 0, LONGEST_LINE)):
        texts, label_start = page.texts_of(block), 0
        line = " ".join(dom.texts[texts.start : texts.stop])[:LONGEST_LINE].lower()
        ends = list(accumulate(len(dom.texts[text]) + 1 for text in texts))
        for start, end, day in _dates_in(line):
            text = texts[min(bisect_right(ends, start), len(texts) - 1)]
            label, label_start = line[label_start:start] or page.text_before(text), end
            is_amid_words = line.count(" ") >= _WORDS_IN_A_DATE_LINE and not _DATE_LABEL.match(line[:start])
            if is_amid_words and line.endswith(".") and len(texts) < 3:
                continue  # a sentence that mentions a date does not date the page
            cues = [f"amid words {is_amid_words}", f"words before {about(line.count(' ', 0, start))}"]
            yield _Shown(text, dom.owner.item(text), day, label[-_LONGEST_LABEL:].lower(), line[end:], cues)


def _marked(page: Surroundings) -> Iterator[_Shown]:
    """The dates in attributes."""
    dom = page.dom
    published = [element for element, role in dom.roles.items() if role == "datePublished"][:_MOST_TIMES]
    for element in {*dom.find("time", "relative-time")[:_MOST_TIMES], *dom.find("abbr")[:2], *published}:
        attributes, text = dom.attributes[element], min(dom.text_start.item(element), len(dom.texts) - 1)
        value = attributes.get("datetime") or attributes.get("content") or attributes.get("title") or ""
        if not page.is_elsewhere[page.block_of(text)] and (day := parse_date(value[:LONGEST_LINE])):
            own = dom.text_of(element)[:LONGEST_LINE]
            label = f"{page.text_before(text)} {own[: next(_dates_in(own), [0])[0]]}"
            cues = ["in an attribute", f"pubdate {'pubdate' in attributes or element in published}"]
            yield _Shown(text, element, day, label[-_LONGEST_LABEL:].lower(), value, cues)


def _is_a_members(page: Surroundings, shown: _Shown) -> bool:
    """Whether it is the day on which a member of a forum joined, or was last seen."""
    is_in_profile = not all(map(_MEMBER_MARKUP.isdisjoint, page.names_round(shown.element)))
    return is_in_profile or bool(_MEMBER_LABEL.search(shown.label))


def _cues(page: Surroundings, shown: _Shown) -> list[str]:
    dom, parent = page.dom, max(page.dom.parent.item(shown.element), 0)
    is_wrapped = dom.text_end.item(parent) - dom.text_start.item(parent) == 1
    named = (shown.element, parent) if is_wrapped else (shown.element,)
    markup = " ".join(f"{dom.classes[each]} {dom.roles.get(each)}" for each in named).lower()
    # Blogs call the one date of a post "updated", or "published updated".
    is_marked_changed = ("modifi" in markup or "updated" in markup) and not _ALSO_PUBLISHED.search(markup)
    return [
        *shown.cues,
        _CHANGED if is_marked_changed or _CHANGE_LABEL.search(shown.label) else "no change",
        f"called published {bool(_PUBLISHED_LABEL.search(shown.label))}",
        f"clock {bool(_CLOCK.search(shown.rest, 0, 20))}",
        *(f"after {word}" for word in _WORD.findall(shown.label)[-3:]),
        *(f"then {word}" for word in _WORD.findall(shown.rest, 0, 20)[:1]),
        *page.cues(shown.element, page.block_of(shown.text)),
    ]
