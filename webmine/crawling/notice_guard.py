"""Keeps a site's notice, such as "down for maintenance", from replacing the pages that are stored.

One changed page cannot be told from a notice. So a change that would lose much of a stored text is held
back in the store, and all are judged together when the round ends.
"""

from collections import Counter
from typing import Any

from more_itertools import chunked
from sqlalchemy import Connection, Row

from webmine.crawling.session import Session
from webmine.crawling.visit import Visit
from webmine.errors import Hint, WebmineError
from webmine.outcomes import Outcome
from webmine.store import pages
from webmine.store.frontier import held
from webmine.text.notices import Replacement, find_notices, is_same_text, loses_much, sketch_of

_SETTING = "WEBMINE_ACCEPT_SAME_TEXT"
_CHANGES_A_TRANSACTION = 100
_QUOTED_CHARACTERS = 80
_USUAL_NOTICE_WORDS = 300


class NoticeGuard:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._is_off = session.crawler.settings.getbool(_SETTING)
        self._collection = session.collection.name
        self._last_old_id = session.write_now(pages.last_id, self._collection)  # a page above it is new
        self._has_held = False
        self.in_doubt: dict[str, str] = {}  # by address, the digest of each page that may prove a notice

    def find_doubtful(self, connection: Connection, visits: list[Visit]) -> dict[int, Replacement]:
        """Mark the visits that are to be held back. Return what each would replace, by its task's id."""
        if self._is_off or not self._last_old_id:
            return {}
        answers = list(filter(_may_replace, visits))
        urls = {url for visit in answers for url in (visit.task.url, visit.url)}
        ids = {visit.task.page_id for visit in answers if visit.task.page_id}
        old = pages.find_pages(connection, self._collection, urls, ids, self._last_old_id)
        by_id, by_url = {row.id: row for row in old}, {row.url: row for row in old}
        doubtful = {}
        for visit in answers:
            at_target = by_url.get(visit.url)
            stored = by_id.get(visit.task.page_id) or by_url.get(visit.task.url) or at_target
            if stored and (replacement := _replacement(visit, stored, at_target)):
                visit.is_held, visit.frontier_row["page_id"] = True, stored.id
                doubtful[visit.task.id] = replacement
        return doubtful

    def hold(
        self, connection: Connection, visits: dict[int, Visit], doubtful: dict[int, Replacement]
    ) -> dict[int, dict[str, Any]]:
        """Hold the doubtful visits, given by frontier id. Return what their rows say meanwhile."""
        if self._has_held:  # a later answer for an address overrules an earlier one
            held.forget(connection, list(visits))
        changes = {
            row_id: held.HeldChange(
                doubtful[visit.task.id], visit.prepared, visit.deletes_page, visit.frontier_row
            )
            for row_id, visit in visits.items()
            if visit.task.id in doubtful
        }
        if changes:
            self._has_held = True
            held.hold(connection, self._session.crawl.id, changes)
        for visit in visits.values():
            if visit.prepared and (visit.is_held or self._may_be_new_notice(visit)):
                self.in_doubt[visit.url] = visit.prepared.digest
        return {
            row_id: held.PENDING_ROW | {"page_id": change.frontier_row["page_id"]}
            for row_id, change in changes.items()
        }

    def _may_be_new_notice(self, visit: Visit) -> bool:
        is_new = 0 < self._last_old_id < visit.frontier_row.get("page_id", 0)
        return is_new and (self._has_held or visit.word_count <= _USUAL_NOTICE_WORDS)

    def settle(self) -> None:
        """Store the held changes, except those that are one notice. A notice fails the run."""
        session, crawl = self._session, self._session.crawl
        with session.store.read() as connection:
            changes = held.replacements(connection, crawl.id)
            if not changes:
                return
            revisits = held.revisits_by_host(connection, crawl.id, crawl.round, self._last_old_id)
        row_ids = list(changes)
        for places in find_notices(list(changes.values()), revisits):
            notice = {row_ids[place]: changes.pop(row_ids[place]) for place in places}
            error, outcomes = session.write_now(self._reject, notice)
            session.fail(error)
            session.counts -= outcomes
            session.counts[Outcome.SITE_NOTICE.value] += outcomes.total()
        for some in chunked(changes, _CHANGES_A_TRANSACTION):
            session.write_now(held.accept, crawl.id, self._collection, some)

    def _reject(
        self, connection: Connection, notice: dict[int, Replacement]
    ) -> tuple[WebmineError, Counter[str]]:
        """Return what to tell the user, and the outcomes under which the addresses have been counted."""
        crawl_id = self._session.crawl.id
        first_id, first = next(iter(notice.items()))
        url, page = held.example(connection, first_id)
        hosts = {change.host for change in notice.values()}
        most_words = 2 * page.word_count + 10 if page else _USUAL_NOTICE_WORDS
        added = {
            row.id: row.page_id
            for row in held.new_pages(connection, crawl_id, self._last_old_id, hosts, most_words)
            if is_same_text(first.new, sketch_of(row.text))
        }
        outcomes = Counter({Outcome.OK.value: len(added)})
        for some in chunked([*notice, *added], _CHANGES_A_TRANSACTION):
            outcomes.update(held.outcomes(connection, some))
            held.reject(
                connection, crawl_id, some, f"the same text as {len(notice) - 1:,} other stored pages"
            )
        for some in chunked(set(added.values()), _CHANGES_A_TRANSACTION):
            pages.delete_pages(connection, some)
        quoted = f' ("{" ".join(page.text.split())[:_QUOTED_CHARACTERS]}")' if page else ""
        cause = (
            f"{len(notice):,} different pages, such as {url}, now give one and the same text{quoted}. "
            "The site may be down for maintenance, so what was stored is kept."
        )
        later = f"Run the same command later, or add -s {_SETTING}=1 if the pages have truly changed."
        return WebmineError(cause, Hint(later, "Run it again later.")), outcomes


def _may_replace(visit: Visit) -> bool:
    if visit.outcome == Outcome.BLOCKED:  # only if this crawl, and so this profile, has stored it before
        return visit.task.page_id is not None
    return visit.prepared is not None or visit.outcome == Outcome.NOINDEX


def _replacement(visit: Visit, stored: Row[Any], at_target: Row[Any] | None) -> Replacement | None:
    """Describe the change, if it would lose much of the stored text."""
    new = visit.prepared or (visit.reading and visit.reading.page)
    if not new or new.digest == stored.digest or not loses_much(stored.text, new.text):
        return None
    # Sites do withdraw many pages at once, by redirecting them to a page such as their front page.
    is_withdrawn = at_target is not None and at_target.digest == new.digest
    is_absence = is_withdrawn or visit.outcome == Outcome.BLOCKED
    old_words = sketch_of(stored.text).words
    return Replacement(visit.task.host, sketch_of(new.text), old_words, stored.digest, is_absence)
