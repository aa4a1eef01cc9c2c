"""From keywords to ranked reading lists."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import PlainValidator
from rich.console import RenderableType
from scrapy import Request
from scrapy.http import Response
from sqlalchemy import Connection

from webmine.crawling.addresses import FROM_STORE
from webmine.crawling.arguments import Arguments, ExistingPath, Limit, Name, Share, must_be
from webmine.crawling.engine_client import EngineClient
from webmine.crawling.run import TASK
from webmine.crawling.spider import MiningSpider
from webmine.crawling.visit import Visit
from webmine.engines import BotCheck, Inconclusive, KeywordRefused, Throttled, Unreachable, choose_engines
from webmine.errors import Hint, InputError, SearchError
from webmine.features.reading_lists import (
    NewResult,
    Placing,
    Syllabus,
    Topic,
    clean_keyword,
    describe_syllabus,
    is_searched,
    keyword_key,
    name_topics,
    other_names,
    place_keywords,
    placings_by_url,
    read_syllabus,
    reading_lists,
    restore_page,
    save_search,
    search_collection,
    units,
    update_result,
)
from webmine.outcomes import Outcome
from webmine.pages.filter.profile import Profile
from webmine.pages.sources import ReadingOptions
from webmine.store.database import Collection
from webmine.store.frontier import queue
from webmine.store.frontier.queue import NewTask, Task
from webmine.store.pages import choose_collection
from webmine.store.prepared import storable
from webmine.store.saving import note_unfinished
from webmine.text.grading.wordings import Query
from webmine.urls import MAX_URL_LENGTH, without_login

if TYPE_CHECKING:
    from webmine.text.meaning.model import ModelNames

logger = logging.getLogger(__name__)
_LOCAL = "local"
_KEYWORDS_A_LOG_LINE = 20
_FAILURES_IN_A_ROW = 3  # from which the engine is at fault, and not the keywords
_UNMEASURED = dict.fromkeys(("keyword_count", "word_count", "density", "stuffed", "subjectivity"))


class SearchArguments(Arguments):
    keyword: Annotated[str, PlainValidator(clean_keyword)] | None = None
    keywords: ExistingPath | None = None
    engine: Annotated[str, PlainValidator(str.lower)] | None = None
    engine_url: str | None = None
    results: Limit = 15
    method: Annotated[Literal["consensus", "density"], must_be("one of consensus, density")] = "consensus"
    source: Name | None = None
    max_subjectivity: Share | None = None
    unit: Annotated[str, PlainValidator(clean_keyword)] | None = None


class SearchSpider(MiningSpider[SearchArguments]):
    name = "search"
    arguments_class = SearchArguments
    # Only once every keyword is searched is it known what each page must be measured for.
    fetches_while_seeding = False

    def configure(self) -> None:
        given = self.arguments
        self._syllabus = self._read_syllabus()
        self._keywords = [topic.keyword for topic in self._syllabus.topics]
        self._other_names = {keyword_key(one.keyword): one.other_names for one in self._syllabus.topics}
        self._rankings: dict[str, list[Placing]] = {}
        self._source = self._choose_source()
        self._note: str | None = None  # the last that the local engine gave
        engines = [] if self._source else choose_engines(given.engine, given.engine_url, self.settings.get)
        self._client = EngineClient(self.crawler, engines)
        self._client.check_browser()

    def _read_syllabus(self) -> Syllabus:
        given = self.arguments
        if (given.keyword is None) == (given.keywords is None):
            raise InputError('Give either -a keyword="some words" or -a keywords=FILE.')
        with self.run.store.read() as connection:
            if given.keywords:
                return read_syllabus(given.keywords).continuing(units(connection, given.collection))
            names = other_names(connection, given.collection).get(keyword_key(str(given.keyword)), ())
        return Syllabus([Topic(str(given.keyword), other_names=tuple(names))], [])

    def _choose_source(self) -> str | None:
        given = self.arguments
        implied = _LOCAL if given.source else self.settings.get("WEBMINE_ENGINE", "").lower()
        if (given.engine or implied) != _LOCAL:
            if given.source:
                raise InputError(
                    "source names the collection that engine=local searches. Drop one of the two."
                )
            return None
        if given.source is None:
            raise InputError("engine=local needs -a source=COLLECTION, the stored collection to search.")
        with self.run.store.read() as connection:
            return choose_collection(connection, given.source)

    def identity(self) -> list[Any]:
        engines = [(engine.name, engine.endpoint) for engine in self._client.engines]
        return [sorted(map(keyword_key, self._keywords)), engines, self._source, self.arguments.results]

    async def seed(self) -> None:
        crawl, given = self.run.crawl, self.arguments
        if given.keywords:
            logger.info("%s", describe_syllabus(self._syllabus))
        placed = {keyword_key(one.keyword): one.unit or given.unit or "" for one in self._syllabus.topics}
        typed = {keyword_key(keyword): keyword for keyword in self._keywords}
        await self.run.write(place_keywords, given.collection, placed, typed)
        await self.run.write(name_topics, given.collection, self._other_names)
        unanswered: dict[str, SearchError] = {}
        in_a_row = 0
        for number, keyword in enumerate(self._keywords, 1):
            if await self.run.write(is_searched, crawl.id, crawl.round, keyword_key(keyword)):
                in_a_row = 0
                continue
            try:
                engine, hits = await self._search(keyword)
            except (Inconclusive, KeywordRefused) as error:
                unanswered[keyword] = error
                continue
            except SearchError as error:
                in_a_row += 1
                if in_a_row < _FAILURES_IN_A_ROW and not _ends_searching(error, len(self._keywords)):
                    unanswered[keyword] = error
                    continue
                searched = number - 1 - len(unanswered)
                progress = (
                    f"{searched} of {len(self._keywords)} keywords are searched; a rerun does the rest."
                )
                self.run.fail(_reworded(error, error.cause, progress) if searched else error)
                break
            in_a_row = 0
            await self.run.write(self._save_search, keyword, engine, hits)
            if number % _KEYWORDS_A_LOG_LINE == 0:
                logger.info("Searched %d of %d keywords.", number, len(self._keywords))
        if self._note:
            logger.info("%s", self._note)
        if unanswered:
            self.run.fail(_naming_keywords(unanswered, len(self._keywords)))
        self._rankings = await self.run.write(placings_by_url, crawl.id, crawl.round)

    async def _search(self, keyword: str) -> tuple[str, list[NewResult]]:
        wanted = self.arguments.results
        if self._source:
            return _LOCAL, await self._search_store(self._source, keyword, wanted)
        engine, hits = await self._client.search(keyword, wanted)
        return engine.name, [
            NewResult(_address(hit.url), storable(hit.title), storable(hit.snippet)) for hit in hits
        ]

    async def _search_store(self, source: str, keyword: str, wanted: int) -> list[NewResult]:
        query = Query(keyword, self._other_names[keyword_key(keyword)])
        hits, self._note = await asyncio.to_thread(
            search_collection, Collection(self.run.store, source), query, wanted, self._model_names()
        )
        return hits

    def _model_names(self) -> "ModelNames":
        from webmine.text.meaning.model import ModelNames

        return ModelNames(self.settings.get("WEBMINE_MODEL"), self.settings.get("WEBMINE_RERANKER"))

    def _save_search(self, connection: Connection, keyword: str, engine: str, hits: list[NewResult]) -> None:
        if profile := self.run.reading_options.profile:
            hits = [_without_unliked(hit, profile) for hit in hits]
        crawl, collection = self.run.crawl, self.arguments.collection
        this_round = (crawl.id, crawl.round)
        if save_search(connection, collection, keyword, keyword_key(keyword), engine, hits, this_round):
            queue.add(connection, crawl.id, [NewTask(hit.url) for hit in hits])
            # An earlier run that the engine cut off may have read them, but not for this keyword.
            queue.fetch_again(connection, crawl.id, [hit.url for hit in hits])

    def request_for(self, task: Task) -> Request:
        if self._source:
            return Request("about:stored", self._take_stored, meta={TASK: task, FROM_STORE: True})
        self._client.name_own_results([task.url])
        return super().request_for(task)

    async def _take_stored(self, response: Response) -> AsyncIterator[Visit]:
        task: Task = response.meta[TASK]
        profile = self.run.reading_options.profile
        page = await self.run.write(restore_page, str(self._source), task.url, profile)
        if page.source and self.run.reading_options != ReadingOptions():
            yield Visit(
                task, task.url, body=page.source.body, headers={"content-type": page.source.content_type}
            )
        elif profile and not page.word_count:
            yield Visit(task, task.url, Outcome.BLOCKED)
        else:
            yield Visit(task, task.url, Outcome.OK, prepared=page)

    def after_saving(self, connection: Connection, visits: list[Visit]) -> None:
        if any(visit.prepared and visit.prepared.removed is not None for visit in visits):
            note_unfinished(connection, self.arguments.collection)  # the store's log still has the snippets
        for visit in visits:
            for number, ranking in enumerate(self._rankings.get(visit.task.url, [])):
                values = {
                    key: visit.frontier_row.get(key) for key in ("outcome", "detail", "page_id")
                } | _UNMEASURED
                if visit.prepared:
                    values |= {key: visit.keywords[number][key] for key in _UNMEASURED}
                    values |= {"title": visit.title} if visit.title else {}
                    if visit.prepared.removed is not None:  # the engine quotes the text as it was
                        values |= {"title": visit.title or visit.url, "snippet": ""}
                update_result(connection, ranking.search_id, ranking.rank, **values)

    def process_visit(self, visit: Visit) -> None:
        rankings = self._rankings.get(visit.task.url, [])
        visit.keywords += [{**_UNMEASURED, "keyword": one.keyword, "rank": one.rank} for one in rankings]

    def closing_analysis(self) -> list[RenderableType]:
        from webmine.features.reading_lists import assign_tiers, render_reading_lists

        given, store = self.arguments, self.run.store
        if self.run.failure and not self._rankings:
            return []
        keys = set(map(keyword_key, self._keywords))
        warnings = assign_tiers(
            self.run.collection,
            given.method,
            given.max_subjectivity,
            keys=keys,
            model_names=self._model_names(),
        )
        with store.read() as connection:
            lists = [
                one for one in reading_lists(connection, given.collection) if keyword_key(one.keyword) in keys
            ]
        engines = Counter(reading_list.engine for reading_list in lists)
        answered = ", ".join(
            f"{engine} ({count:,} of {len(keys):,} keywords)" for engine, count in engines.items()
        )
        return [
            *render_reading_lists(lists),
            f"Answered by {answered}.",
            *(f"Warning: {text}" for text in warnings),
        ]


def _ends_searching(error: SearchError, keywords: int) -> bool:
    """Any other failure may be a firewall's, or a crash, at one keyword."""
    return keywords == 1 or isinstance(error, BotCheck | Throttled | Unreachable)


def _naming_keywords(unanswered: dict[str, SearchError], total: int) -> SearchError:
    named = ", ".join(repr(keyword[:60] + "..." * (len(keyword) > 60)) for keyword in list(unanswered)[:5])
    named += ", ..." if len(unanswered) > 5 else ""
    first = next(iter(unanswered.values()))
    cause = f"No answer for {len(unanswered)} of {total} keywords ({named}): {first.cause}"
    return _reworded(first, cause, "A rerun asks only for these; reword any that fails again.")


def _reworded(error: SearchError, cause: str, then: str) -> SearchError:
    return SearchError(cause, Hint(*(f"{hint} {then}".lstrip() for hint in error.hint)))


def _without_unliked(hit: NewResult, profile: Profile) -> NewResult:
    snippet = "" if profile.unliked_terms.found_in(hit.snippet) else hit.snippet
    return NewResult(hit.url, profile.safe_title(hit.title), snippet)


def _address(url: str) -> str:
    """Without its fragment, so that one page is one fetch. One too long to keep is made plainly unfit."""
    address = without_login(storable(url).partition("#")[0])
    return address if len(address.encode()) <= MAX_URL_LENGTH else f"too-long:{address[:200]}"
