"""Walk a numbered archive."""

from dataclasses import dataclass
from string import Formatter
from typing import Any

from rich.console import RenderableType
from sqlalchemy import Connection

from webmine.atomic import atomic_write
from webmine.crawling import misses
from webmine.crawling.arguments import Arguments, argument, web_address, whole_number
from webmine.crawling.spider import MiningSpider
from webmine.errors import InputError, WebmineError
from webmine.items import Visit
from webmine.library.housekeeping.local_files import scans_folder
from webmine.mining.notices import FEWEST
from webmine.outcomes import PASSING_FAILURES, Outcome
from webmine.store.frontier import archives, crawls, queue
from webmine.store.frontier.queue import NewTask, State
from webmine.urls import without_login

NEXT = "next"
_NO_END = 10**18
_MISSES_WITHOUT_LAST = 100
_QUEUED_AHEAD = 200
_REFUSALS_IN_A_ROW = 100
_REFUSALS = (
    *PASSING_FAILURES,
    Outcome.ROBOTS,
    Outcome.BOT_WALL,
    Outcome.CONSENT_WALL,
    Outcome.BAD_CERTIFICATE,
)


def url_template(text: str) -> str:
    try:
        places = {(place, spec or "") for _, place, spec, _ in Formatter().parse(text) if place is not None}
        if {place for place, _ in places} != {"n"} or any(len(spec) > 4 for _, spec in places):
            raise ValueError
        web_address(text.format(n=1))
    except (ValueError, LookupError):
        raise ValueError(
            "an http or https address with {n}, or the like of {n:05d}, for the number"
        ) from None
    return text


def first_number(text: str) -> int | str:
    try:
        return NEXT if text.lower() == NEXT else whole_number(0)(text)
    except ValueError as error:
        raise ValueError(f"{error}, or {NEXT}") from None


@dataclass(frozen=True, kw_only=True)
class IterateArguments(Arguments):
    url: str = argument(url_template)
    first: int | str = argument(first_number, 1)
    last: int | None = argument(whole_number(0), None)
    step: int = argument(whole_number(1), 1)
    max_misses: int | None = argument(whole_number(1), None)


class IterateSpider(MiningSpider[IterateArguments]):
    name = "iterate"
    arguments_class = IterateArguments
    marks_near_duplicates = False  # an archive's documents often differ in little but a name and a date
    usual_last: int | None = None

    def configure(self) -> None:
        given = self.arguments
        last = self.usual_last if given.last is None and given.first != NEXT else given.last
        if isinstance(given.first, int) and last is not None and given.first > last:
            raise InputError(f"first ({given.first}) is beyond last ({last}). Give a higher last.")
        self._last = _NO_END if last is None else last
        self._max_misses = given.max_misses or (_MISSES_WITHOUT_LAST if last is None else None)
        self._refusals = 0
        self._usual_replies: set[str] | None = None  # to a missing number; None once a new one is checked
        self.name_hosts([given.url.format(n=1)])

    def identity(self) -> list[Any]:
        return [without_login(self.arguments.url)]

    def scope(self) -> str:
        last = "" if self._last == _NO_END else f" last={self._last}"
        return f"first={self.arguments.first}{last} step={self.arguments.step}"

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        self._usual_replies = archives.known_stock_replies(connection, crawl_id)
        archives.forget_unkept(connection, crawl_id, self._first(connection, crawl_id), self._last)
        if self.arguments.first == NEXT:
            crawls.retry_failures(connection, crawl_id)

    def _first(self, connection: Connection, crawl_id: int) -> int:
        if isinstance(self.arguments.first, int):
            return self.arguments.first
        highest = archives.highest_kept(connection, crawl_id)
        return 1 if highest is None else highest + self.arguments.step

    async def seed(self) -> None:
        """Keep a short stretch of numbers queued, so that the size of the range costs nothing."""
        session = self.session
        numbers = range(
            await session.write(self._first, session.crawl.id), self._last + 1, self.arguments.step
        )
        queued = 0
        while queued < len(numbers):
            reached, is_busy = await session.write(self._extend, numbers, queued)
            if reached > queued:
                queued = reached
                session.progressed.set()
            elif is_busy:
                await session.sleep(0.05)
            else:
                return

    def _extend(self, connection: Connection, numbers: range, queued: int) -> tuple[int, bool]:
        """How many of the numbers are queued afterwards, and whether any is still to be answered."""
        crawl_id = self.session.crawl.id
        unanswered = queue.count(connection, crawl_id, State.WAITING, State.LEASED, at_most=_QUEUED_AHEAD)
        end = min(queued + _QUEUED_AHEAD, len(numbers)) if unanswered < _QUEUED_AHEAD else queued
        if self._max_misses is not None:
            highest = archives.highest_kept(connection, crawl_id, numbers.start, numbers[queued] - 1)
            up_to_last_hit = 0 if highest is None else (highest - numbers.start) // numbers.step + 1
            end = max(queued, min(end, up_to_last_hit + self._max_misses))
        template = without_login(self.arguments.url)
        tasks = [NewTask(template.format(n=n), cost=n, number=n) for n in numbers[queued:end]]
        queue.add(connection, crawl_id, tasks)
        return end, unanswered > 0

    def process_visit(self, visit: Visit) -> None:
        misses.judge(visit)
        if visit.page:
            visit.page.url = visit.task.url  # the number's own address, wherever it redirects
        self._refusals = self._refusals + 1 if visit.outcome in _REFUSALS else 0
        if self._refusals == _REFUSALS_IN_A_ROW:
            cause = f"{_REFUSALS_IN_A_ROW} numbers in a row failed, the last with {visit.outcome}"
            self.session.halt(WebmineError(f"{cause}. Run the same command later to go on."))

    def before_saving(self, connection: Connection, visits: list[Visit]) -> None:
        crawl = self.session.crawl
        replies = misses.set_aside_stock_replies(connection, crawl.id, visits)
        if self._usual_replies is not None and replies - self._usual_replies:
            # A new reply may mean that the archive is down. Then numbers that it does have get it too.
            archives.fetch_stored_again(connection, crawl.id, crawl.round, FEWEST)
            self._usual_replies = None

    def closing_analysis(self) -> list[RenderableType]:
        store, crawl_id = self.session.store, self.session.crawl.id
        folder = scans_folder(store, self.arguments.collection)
        saved = 0
        with store.read() as connection:
            for number, source in archives.scans(connection, crawl_id):
                with atomic_write(folder / f"{number}.pdf", tidy=not saved) as draft:
                    draft.write_bytes(source.body)
                saved += 1
            highest = archives.highest_kept(connection, crawl_id)
        lines: list[RenderableType] = [] if highest is None else [f"Highest number stored: {highest}"]
        return [*lines, f"Scans without a text layer: {saved:,}, kept in {folder}"] if saved else lines
