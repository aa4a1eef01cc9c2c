"""From a few examples of a topic to a collection on it, for a fraction of the fetches."""

import asyncio
import logging
import math
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import PlainValidator
from rich.console import RenderableType
from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from sqlalchemy import Connection

from webmine.crawling.arguments import Count, Limit, Share, must_be
from webmine.crawling.download import download
from webmine.crawling.engine_client import EngineClient
from webmine.crawling.focus.frontier import FocusedFrontier, evidence, link_scores
from webmine.crawling.focus.relevance import TopicModel, topic_terms
from webmine.crawling.links.following import FollowingArguments, FollowingSpider
from webmine.crawling.visit import Visit, unleased_task, visit_of
from webmine.crawling.workers.page_links import FoundLink
from webmine.crawling.workers.page_work import ReadingOptions, read_fetched
from webmine.engines import choose_engines
from webmine.errors import InputError, SearchError
from webmine.features.reading_lists import (
    Candidate,
    Tier,
    clean_keyword,
    consensus_tiers,
    high_pages,
    keyword_key,
)
from webmine.files.examples import LOOSE, Examples, example_text, good_categories, read_examples
from webmine.outcomes import NotRead, Outcome
from webmine.store.analyses import load_analysis, save_analysis
from webmine.store.frontier import crawls, queue
from webmine.store.frontier.queue import NewTask
from webmine.text.grading.wordings import Query
from webmine.urls import absolute_url, keys_of

logger = logging.getLogger(__name__)
_COUNTER = "/counter-examples"  # no folder can have this name
_START_COST = -1
_REMEMBERED_TERMS = 300
_SEARCHED_RESULTS = 15


class FetchedExample(NamedTuple):
    url: str
    text: str


class FocusedArguments(FollowingArguments):
    examples: Annotated[Examples, PlainValidator(read_examples)] | None = None
    counter_examples: Annotated[Examples, PlainValidator(read_examples)] | None = None
    good: str | None = None
    keyword: Annotated[str, PlainValidator(clean_keyword)] | None = None
    engine: str | None = None
    engine_url: str | None = None
    mode: Annotated[Literal["soft", "hard"], must_be("one of soft, hard")] = "soft"
    threshold: Share = 0.5
    max_detour: Count = 4
    max_pages: Limit | None = 1000


class FocusedSpider(FollowingSpider[FocusedArguments]):
    name = "focused"
    arguments_class = FocusedArguments
    usual_reading = ReadingOptions(links=True, link_context=True)
    fetches_while_seeding = False  # a page cannot be judged before the examples are learned
    _focus: FocusedFrontier

    def configure(self) -> None:
        super().configure()
        given = self.arguments
        self._examples, self._counter = given.examples or Examples(), given.counter_examples or Examples()
        if not (given.examples or given.keyword):
            raise InputError("Say what the topic is: -a examples=FOLDER (or addresses), or -a keyword=WORDS.")
        if not (given.url or given.keyword or self._examples.urls):
            raise InputError("Say where to start: -a url=ADDRESS.")
        self._good = good_categories(list(self._examples.texts), given.good)
        engines = choose_engines(given.engine, given.engine_url, self.settings.get) if given.keyword else []
        typed = [*(given.url or []), *self._examples.urls, *self._counter.urls]
        self.name_hosts(typed)
        self.run.keys.learn(typed)
        self._client = EngineClient(self.crawler, engines)

    def identity(self) -> list[Any]:
        given = self.arguments
        examples = [replace(each, urls=keys_of(each.urls)) for each in (self._examples, self._counter)]
        topic = [*examples, self._good, given.keyword and keyword_key(given.keyword)]
        starts = given.url and keys_of(given.url)
        return [starts, topic, given.mode, given.threshold, given.max_detour, *super().identity()]

    async def seed(self) -> None:
        run, collection = self.run, self.arguments.collection
        # Kept, so that a later run neither fetches the examples again nor drifts to another topic.
        kind = f"topic of crawl {run.crawl.id}"
        topic = await run.write(load_analysis, collection, kind) or await self._gather_topic()
        self._focus = FocusedFrontier(TopicModel(topic["examples"], self._good), run.crawl.id)
        await run.write(save_analysis, collection, kind, topic)
        await run.write(self._focus.recall)
        self._client.name_own_results(topic["starts"])
        await self.start_from(topic["starts"], _START_COST)

    async def _gather_topic(self) -> dict[str, Any]:
        given = self.arguments
        fetched = await self._fetch_examples(self._examples.urls)
        if given.keyword:
            is_new_search = given.engine or given.engine_url
            stored = [] if is_new_search else await self.run.write(stored_high_tier, given.keyword)
            fetched += stored or await self._search_for_examples(given.keyword)
        texts = {name: list(examples) for name, examples in self._examples.texts.items()}
        texts.setdefault(LOOSE, []).extend(example.text for example in fetched)
        texts[_COUNTER] = [example.text for example in await self._fetch_examples(self._counter.urls)]
        texts[_COUNTER] += [text for examples in self._counter.texts.values() for text in examples]
        starts = given.url or [url for example in fetched if (url := absolute_url(example.url))]
        if not starts:
            raise InputError(
                "No example could be fetched, so there is nowhere to start. Check their addresses."
            )
        return {"examples": texts, "starts": list(map(self.run.keys.mask, starts))}

    async def _search_for_examples(self, keyword: str) -> list[FetchedExample]:
        self._client.check_browser()
        engine, hits = await self._client.search(keyword, _SEARCHED_RESULTS)
        self._client.name_own_results(hit.url for hit in hits)
        read = await self._fetch_examples([url for hit in hits if (url := absolute_url(hit.url))])
        candidates = [
            Candidate(rank, *example.text.partition("\n")[::2]) for rank, example in enumerate(read, 1)
        ]
        verdicts = consensus_tiers(Query(keyword), candidates).verdicts
        for tier in (Tier.HIGH, Tier.AVERAGE):
            if best := [
                example for example, verdict in zip(read, verdicts, strict=True) if verdict.tier is tier
            ]:
                return best
        raise SearchError(f"{engine} has no readable page about {keyword!r}. Give examples and url instead.")

    async def _fetch_examples(self, urls: list[str]) -> list[FetchedExample]:
        """Those that can be read, in the order given."""
        return [example for example in await asyncio.gather(*map(self._fetch_example, urls)) if example]

    async def _fetch_example(self, url: str) -> FetchedExample | None:
        try:
            visit = visit_of(unleased_task(0, url), await download(self.crawler, Request(url, NO_CALLBACK)))
            if visit.outcome != Outcome.PENDING:
                raise NotRead(visit.outcome)
            reading = await self.run.pool.run(
                read_fetched, visit.body, url, visit.content_type, ReadingOptions()
            )
            if reading.problem:
                raise reading.problem
        except NotRead as reason:
            logger.warning("The example %s is left out (%s).", url, reason)
            return None
        return FetchedExample(url, example_text(reading.page.title, reading.page.text))

    def most_in_flight(self) -> int:
        """A leased address can no longer be outranked, so none waits in the downloader, and few at first."""
        done = self.run.counts.total()
        return min(self.settings.getint("CONCURRENT_REQUESTS") or 100, 2 + done // 2, max(16, done // 50))

    def cost_limit(self, cost: float) -> float:
        return math.inf

    def assess(self, visit: Visit) -> None:
        if visit.prepared:
            terms = topic_terms(example_text(visit.title, visit.text))
            relevance = self._focus.model.observe(terms)
            hints = {**(visit.task.hints or {}), "terms": " ".join(terms[:_REMEMBERED_TERMS])}
            visit.frontier_row |= {"relevance": relevance, "hints": hints}
            visit.fields["relevance"] = round(relevance, 3)
            if relevance < self.arguments.threshold and visit.task.page_id is None:
                visit.set_aside(NotRead(Outcome.OFF_TOPIC))
        elif visit.reading and visit.outcome == Outcome.NO_TEXT:
            visit.frontier_row["relevance"] = 0.0  # a page of nothing but links may still be a hub

    def follows_links_of(self, visit: Visit) -> bool:
        allowed = 0 if self.arguments.mode == "hard" else self.arguments.max_detour
        return _detour(visit) <= allowed and super().follows_links_of(visit)

    def task_for(self, link: FoundLink, visit: Visit, hints: dict[str, Any]) -> NewTask:
        found = evidence(
            self._focus.model, visit.frontier_row.get("relevance", 0.0), link.anchor, link.nearby, link.url
        )
        return super().task_for(link, visit, {**hints, "evidence": found, "detour": _detour(visit)})

    def before_saving(self, connection: Connection, visits: list[Visit]) -> None:
        for visit in visits:
            if visit.prepared and visit.prepared.removed is not None:
                _keep_only_words_of(example_text(visit.title, visit.text), visit)
        super().before_saving(connection, visits)

    def queue_links(self, connection: Connection, visits: list[Visit]) -> None:
        self._focus.queue_links(connection, self.intake.count_visits(connection, visits))

    def closing_analysis(self) -> list[RenderableType]:
        run, crawl = self.run, self.run.crawl
        with run.store.read() as connection:
            scores = link_scores(connection, crawl.id)
            counts = crawls.outcome_counts(connection, crawl.id)
            waiting = queue.count(connection, crawl.id, queue.State.WAITING, at_most=1)
        run.write_now(queue.update_rows, scores)
        on_topic = counts.get(Outcome.OK, 0)
        judged = on_topic + counts.get(Outcome.OFF_TOPIC, 0)
        lines = super().closing_analysis()
        if judged:
            lines.append(
                f"Harvest rate: {on_topic / judged:.0%} ({on_topic:,} of {judged:,} pages are on topic)"
            )
            lines.append("For every page's relevance, PageRank and hub score: webmine export fetches")
            lines.append(
                "More links wait: raise max_pages to go on." if waiting else "The crawl ran out of links."
            )
        return lines


def _keep_only_words_of(text: str, visit: Visit) -> None:
    """The page and its links were judged before a pipeline changed its text."""
    terms = topic_terms(text)
    kept = set(terms)
    if hints := visit.frontier_row.get("hints"):
        hints["terms"] = " ".join(terms[:_REMEMBERED_TERMS])
    for task in visit.found:
        if task.hints and (found := task.hints.get("evidence")):
            words = " ".join(word for word in found.anchor_words.split() if word in kept)
            task.hints["evidence"] = found._replace(anchor_words=words)


def _detour(visit: Visit) -> int:
    """Off-topic pages in a row, this one included. The user chose the start, so that is never one."""
    if visit.outcome == Outcome.OK or visit.task.depth == 0:
        return 0
    return int(visit.task.hint("detour", 0)) + 1


def stored_high_tier(connection: Connection, keyword: str) -> list[FetchedExample]:
    """From the keyword's reading list in the collection that searched it last; empty if there is none."""
    return [
        FetchedExample(row.url, example_text(row.title, row.text)) for row in high_pages(connection, keyword)
    ]
