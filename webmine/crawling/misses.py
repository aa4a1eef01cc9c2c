"""Telling a missing number from a document, when the server answers both with a success."""

import re
from collections import Counter
from urllib.parse import urlsplit

from sqlalchemy import Connection

from webmine.items import Visit
from webmine.library.prepare import digest_of
from webmine.outcomes import ABSENCES, NotRead, Outcome
from webmine.pages.stand_ins import mentions_missing
from webmine.store.frontier import archives

# Twice is one document under two numbers.
_REPEATS_OF_A_STOCK_REPLY = 3
_STOCK_REPLY_WORDS = 50
_REPEATED = "the same answer as for other numbers"
_FRONT_PAGE = re.compile(r"/?(?:(?:index|default|home|main)(?:\.\w+)?/?)?", re.I)


def judge(visit: Visit) -> None:
    """Set aside what is plainly a miss, and note what will be one if it comes again and again."""
    is_answer = visit.outcome in (Outcome.OK, Outcome.NO_TEXT, Outcome.NEEDS_BROWSER)
    strayed = visit.url != visit.task.url and str(visit.task.number) not in _after_host(visit.url)
    if is_answer and strayed and _is_front_page(visit.url, visit.task.url):
        visit.set_aside(NotRead(Outcome.MISSING, "redirects to the front page"))
    elif visit.outcome in ABSENCES:
        visit.set_aside(NotRead(Outcome.MISSING, visit.outcome))
    elif visit.outcome == Outcome.NO_TEXT:
        visit.set_aside(NotRead(Outcome.MISSING, visit.detail or "an answer without text"))
    elif visit.page and strayed:
        visit.frontier_row["stock_reply"] = digest_of(visit.url)
    elif visit.page and visit.page.fields.get("petitioner"):
        pass  # a judgment, however short the text below its header
    elif visit.page and mentions_missing(visit.page.text):
        # Such a notice often repeats the number, or tells the time.
        visit.frontier_row["stock_reply"] = digest_of(re.sub(r"\d+", "", visit.page.text))
    elif visit.page and visit.page.word_count <= _STOCK_REPLY_WORDS:
        visit.frontier_row["stock_reply"] = digest_of(
            f"{visit.page.title} {visit.page.published} {visit.page.text}"
        )


def set_aside_stock_replies(connection: Connection, crawl_id: int, visits: list[Visit]) -> None:
    in_batch = Counter(
        visit.frontier_row["stock_reply"] for visit in visits if "stock_reply" in visit.frontier_row
    )
    for reply, count in in_batch.items():
        count += archives.count_stock_reply(connection, crawl_id, reply, _REPEATS_OF_A_STOCK_REPLY)
        if count >= _REPEATS_OF_A_STOCK_REPLY:
            archives.mark_stock_reply_missing(connection, crawl_id, reply, _REPEATED)
            for visit in visits:
                if visit.frontier_row.get("stock_reply") == reply:
                    visit.set_aside(NotRead(Outcome.MISSING, _REPEATED))


def _after_host(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def _is_front_page(url: str, asked: str) -> bool:
    """The root of the site, or of a folder above the address that was asked for."""
    folder, _, leaf = urlsplit(url).path.rpartition("/")
    return bool(_FRONT_PAGE.fullmatch(leaf)) and urlsplit(asked).path.startswith(folder)
