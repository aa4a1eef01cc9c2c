"""Telling a missing number from a document, when the server answers both with a success."""

import re
from collections import Counter
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import Connection

from webmine.crawling.visit import Visit
from webmine.outcomes import ABSENCES, NotRead, Outcome
from webmine.pages.error_pages import mentions_missing
from webmine.store.frontier import archives
from webmine.store.prepared import digest_of
from webmine.urls import resolve

# Twice is one document under two numbers.
_REPEATS_OF_A_STOCK_REPLY = 3
_REPEATS_OF_A_LONG_REPLY = 10  # one judgment often decides several numbered cases
_STOCK_REPLY_WORDS, _LONG_REPLY_WORDS = 50, 300
# Marks before the digest of a reply: it says that nothing is there, or it is as long as a document.
_PLAIN, _LONG = "plain:", "long:"
_LISTING = "listing:"  # a page of a listing, of which the first copy is the true one
_TIME_OR_ID = re.compile(r"\d{1,2}:\d\d(?::[\d.]+)?|\b(?=[\d-]*[a-f])(?=[a-f-]*\d)[\da-f-]{8,64}\b", re.I)
_EMPTY_NOTICE_WORDS = 30
_SAYS_EMPTY = re.compile(
    r"(?:^|[.:,!] |there (?:are|were|is|was) )(?:(?:no|0) (?:\w+ )?(?:entries|results|records|orders"
    r"|judge?ments|cases|decisions|documents|items|matches|hearings|notices|sittings?"
    r"|posts|articles|products|events|data)\b(?! as to)"
    r"|no (?:entry|result|judge?ment|order|case|decision) (?:was |is )?(?:found|listed|published|delivered)"
    r"|nothing (?:\w+ ){0,2}(?:found|listed|published|filed|delivered|to show|for this|on this))",
    re.I | re.M,
)
_NEGATION = re.compile(
    r"\b(?:no(?!\W*\d)|not|none|nothing|keine?n?|aucune?|ning[uú]n[oa]?|nessun[oa]?|nenhuma?|não|geen|inga|brak"
    r"|нет|не|لا)\b|नहीं|没有|沒有|ありません|없",
    re.I,
)
# In digits, or with a month's name in any language, and perhaps after a weekday's.
_DATE = re.compile(
    r"(?:\b[^\W\d]+,? )?(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{4}年\d\d?月\d\d?日"
    r"|(?:\d\d?(?:\w\w|\.)?[ -](?:de |of )?[^\W\d]+|\b[^\W\d]+\.? \d\d?\w{0,2}),?[ -](?:de )?\d{4})"
)
_PAGE = "(?:page|seite|p[aá]gina)"
_PAGER = re.compile(rf"\d{{1,2}}|next {_PAGE}\W*", re.I)  # a bare "Next" also leads through an archive
_REPEATED = "the same answer as for other numbers"
_FRONT_PAGE = re.compile(r"/?(?:(?:index|default|home|main)(?:\.\w+)?/?)?", re.I)


def judge(visit: Visit, name: str) -> None:
    """Set aside what is plainly a miss, and note what will be one if it comes again and again.

    `name`, such as its number, tells its address from the others. A redirect that keeps it is harmless.
    """
    is_answer = visit.outcome in (Outcome.OK, Outcome.NO_TEXT, Outcome.NEEDS_BROWSER)
    strayed = visit.url != visit.task.url and name not in _after_host(visit.url)
    if is_answer and strayed and _is_front_page(visit.url, visit.task.url):
        visit.set_aside(NotRead(Outcome.MISSING, "redirects to the front page"))
    elif visit.outcome in ABSENCES and visit.outcome != Outcome.MISSING:
        visit.set_aside(NotRead(Outcome.MISSING, visit.outcome))
    elif visit.outcome == Outcome.NO_TEXT:
        visit.set_aside(NotRead(Outcome.MISSING, visit.detail or "an answer without text"))
    elif visit.prepared and strayed:
        visit.frontier_row["stock_reply"] = digest_of(visit.url)
    elif visit.prepared and visit.fields.get("petitioner"):
        pass  # a judgment, however short the text below its header
    elif visit.prepared and mentions_missing(visit.text):
        # Such a notice often repeats the number, or tells the time.
        visit.frontier_row["stock_reply"] = _PLAIN + digest_of(re.sub(r"\d+", "", visit.text))
    elif (page := visit.prepared) and page.word_count <= _LONG_REPLY_WORDS:
        wording = digest_of(_TIME_OR_ID.sub("", f"{page.title} {page.published} {page.text}"))
        visit.frontier_row["stock_reply"] = (
            wording if page.word_count <= _STOCK_REPLY_WORDS else _LONG + wording
        )


def judge_as_listing(visit: Visit) -> None:
    """The answer for a day or a search may say that it has no entries, and name the day as it does."""
    page = visit.prepared
    if not page or page.word_count > _STOCK_REPLY_WORDS or page.fields.get("petitioner"):
        return
    if page.word_count <= _EMPTY_NOTICE_WORDS and _SAYS_EMPTY.search(page.text):
        visit.set_aside(NotRead(Outcome.MISSING, "the page says that there are no entries"))
    elif _NEGATION.search(page.text):
        visit.frontier_row["stock_reply"] = _PLAIN + digest_of(_DATE.sub("", page.text))


def is_numbered_page(visit: Visit, number: int, following: str) -> bool:
    """Whether it calls itself "page 2", or has a pager that leads to the `following` address."""
    page = LexborHTMLParser(visit.html)
    if {*re.findall(rf"(?i)\b{_PAGE} (\d+)\b(?! of 1\b)", page.text(separator=" "))} == {str(number)}:
        return True
    pager = (link for link in page.css("a[href]") if _PAGER.fullmatch(link.text().strip()))
    return any(resolve(visit.url, link.attributes["href"] or "") == following for link in pager)


def judge_as_page(visit: Visit, records: bytes) -> None:
    """Past its end, many a listing repeats its last page or its first, perhaps under the new number."""
    if visit.prepared and not visit.frontier_row.get("stock_reply", "").startswith(_PLAIN):
        text = re.sub(r"\d+" if records else rf"(?i)\b{_PAGE} \d+", "", visit.text)
        visit.frontier_row["stock_reply"] = _LISTING + digest_of(f"{text} {records.hex()}")


def set_aside_repeated_pages(connection: Connection, crawl_id: int, visits: list[Visit]) -> None:
    kept: dict[str, int] = {}
    for visit in sorted(visits, key=lambda visit: visit.task.number or 0):
        reply, number = visit.frontier_row.get("stock_reply") or "", visit.task.number or 0
        if reply.startswith(_LISTING):
            if kept.setdefault(reply, archives.first_to_reply(connection, crawl_id, reply, number)) < number:
                visit.set_aside(NotRead(Outcome.MISSING, _REPEATED))
            else:
                archives.mark_stock_reply_missing(connection, crawl_id, reply, _REPEATED)
            if not visit.prepared:
                visit.frontier_row["stock_reply"] = None


def set_aside_stock_replies(connection: Connection, crawl_id: int, visits: list[Visit]) -> set[str]:
    """Make misses of the answers that keep coming. Return those of them that do not say what they mean."""
    in_batch = Counter(filter(None, (visit.frontier_row.get("stock_reply") for visit in visits)))
    unexplained = set()
    for reply, count in in_batch.items():
        if reply.startswith(_LISTING):
            continue
        enough = _REPEATS_OF_A_LONG_REPLY if reply.startswith(_LONG) else _REPEATS_OF_A_STOCK_REPLY
        if count + archives.count_stock_reply(connection, crawl_id, reply, enough) >= enough:
            archives.mark_stock_reply_missing(connection, crawl_id, reply, _REPEATED)
            for visit in visits:
                if visit.frontier_row.get("stock_reply") == reply:
                    visit.set_aside(NotRead(Outcome.MISSING, _REPEATED))
            if not reply.startswith(_PLAIN):
                unexplained.add(reply)
    return unexplained


def _after_host(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def _is_front_page(url: str, asked: str) -> bool:
    """The root of the site, or of a folder above the address that was asked for."""
    folder, _, leaf = urlsplit(url).path.rpartition("/")
    return bool(_FRONT_PAGE.fullmatch(leaf)) and urlsplit(asked).path.startswith(folder)
