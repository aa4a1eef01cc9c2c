"""The focused crawl's frontier: what links say of each waiting address, and the distiller that revises it."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log, log1p
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import Connection, Row

from webmine.crawling.focus.links import hits, pagerank
from webmine.crawling.focus.relevance import REMEMBERED_PAGES, TopicModel, topic_terms
from webmine.crawling.visit import Visit
from webmine.store.frontier import crawls, link_crawls, queue
from webmine.store.frontier.queue import NewTask, State

_MAX_WORDS = 10
_ANCHOR_CHARACTERS = 200
_NEARBY_CHARACTERS = 300
_DISTIL_EVERY = 25
_DISTILLED_PAGES = 1000
_REVISED_ADDRESSES = 1500
_STRONG_HUB = 0.5


class LinkEvidence(NamedTuple):
    """What the links to one URL say. It goes into JSON as a list, and may come back as one."""

    parents: int
    total_relevance: float  # of the parents, each squared
    best_relevance: float
    nearby: float  # the affinity of the text around the link, at its best
    anchor_words: str
    url_words: str


def evidence(
    model: TopicModel, parent_relevance: float, anchor: str, nearby_text: str, url: str
) -> LinkEvidence:
    """The evidence of one link. Count a parent once for each URL, however often it links there."""
    relevance = round(parent_relevance**2, 3)  # a borderline page vouches for little
    path = unquote(url.partition("://")[2].partition("/")[2])
    return LinkEvidence(
        parents=1,
        total_relevance=relevance,
        best_relevance=relevance,
        nearby=round(model.affinity(_terms(nearby_text[:_NEARBY_CHARACTERS])), 3),
        anchor_words=_distinct(_terms(anchor[:_ANCHOR_CHARACTERS])),
        url_words=_distinct(_terms(path[-_ANCHOR_CHARACTERS:].replace("_", " "))[::-1]),
    )


def merge(old: Sequence[Any], new: Sequence[Any]) -> LinkEvidence:
    first, second = LinkEvidence(*old), LinkEvidence(*new)
    return LinkEvidence(
        parents=first.parents + second.parents,
        total_relevance=round(first.total_relevance + second.total_relevance, 3),
        best_relevance=max(first.best_relevance, second.best_relevance),
        nearby=max(first.nearby, second.nearby),
        anchor_words=_distinct(first.anchor_words.split() + second.anchor_words.split()),
        url_words=first.url_words,
    )


def priority(model: TopicModel, stored: Sequence[Any], hub: float = 0.0) -> float:
    """From 0 to 1, roughly the chance that the page is on topic. `hub` is its best parent's hub score."""
    known = LinkEvidence(*stored)
    names = [words.split() for words in (known.anchor_words, known.url_words) if words]
    naming = max(map(model.affinity, names), default=0.0)
    odds = (
        -3.5
        + 0.5 * known.best_relevance
        + 1.3 * log1p(known.total_relevance)
        - 1.4 * log1p(max(known.parents - known.total_relevance, 0))  # what everyone links to is general
        - 0.4 * log(known.parents)
        + 8 * naming
        + 2 * known.nearby
        + 0.3 * hub
    )
    return 1 / (1 + exp(-odds))


@lru_cache(4096)  # menus repeat on every page, and links share their paragraph
def _terms(text: str) -> tuple[str, ...]:
    return tuple(topic_terms(text))


def _distinct(words: Sequence[str]) -> str:
    return " ".join(list(dict.fromkeys(words))[:_MAX_WORDS])


class JudgedPage(NamedTuple):
    id: int
    relevance: float
    links: list[int]


class FocusedFrontier:
    """A waiting address's hints: `evidence`, `hub` (of its best parent) and `detour` (off-topic hops)."""

    def __init__(self, model: TopicModel, crawl_id: int) -> None:
        self.model = model
        self._crawl_id = crawl_id
        self._recent: deque[JudgedPage] = deque(maxlen=_DISTILLED_PAGES)
        self._undistilled = 0

    def recall(self, connection: Connection) -> None:
        """Learn again from the pages that earlier runs fetched."""
        rows = link_crawls.latest_judged(connection, self._crawl_id, _DISTILLED_PAGES)
        self._recent.extend(JudgedPage(row.id, row.relevance, row.links or []) for row in reversed(rows))
        for row in reversed(rows[:REMEMBERED_PAGES]):
            self.model.observe((row.hints or {}).get("terms", "").split())

    def cost(self, hints: dict[str, Any]) -> float:
        return 1 - priority(self.model, hints["evidence"], hints.get("hub", 0.0))

    def queue_links(self, connection: Connection, visits: list[Visit]) -> None:
        """Add the new addresses, and weigh those already waiting again, downwards too."""
        crawls.lock(connection, self._crawl_id)  # two workers would revise the same rows
        found: dict[str, NewTask] = {}
        for task in (task for visit in visits for task in visit.found):
            found[task.url] = _merged(found[task.url], task) if task.url in found else task
        revised = {}
        columns = ("id", "url", "state", "outcome", "cost", "depth", "hints")
        ids = {}
        for row in queue.look_up(connection, self._crawl_id, list(found), *columns):
            ids[row.url], task = row.id, found.pop(row.url)
            if _is_open(row):
                task = self._priced(_merged(NewTask(row.url, row.cost, row.depth, hints=row.hints), task))
                revised[row.id] = {"hints": task.hints, "cost": task.cost, "depth": task.depth}
        queue.update_rows(connection, revised)
        queue.add(connection, self._crawl_id, map(self._priced, found.values()))
        ids |= dict(queue.look_up(connection, self._crawl_id, list(found), "url", "id"))
        self._remember(visits, ids)
        if self._undistilled >= _DISTIL_EVERY:
            self._undistilled = 0
            self._distil(connection)

    def _priced(self, task: NewTask) -> NewTask:
        return task._replace(cost=self.cost(task.hints)) if task.hints and "evidence" in task.hints else task

    def _remember(self, visits: list[Visit], ids: dict[str, int]) -> None:
        for visit in visits:
            if "relevance" in visit.frontier_row:
                links = visit.frontier_row["links"] = [
                    ids[task.url] for task in visit.found if task.url in ids
                ]
                self._recent.append(JudgedPage(visit.task.id, visit.frontier_row["relevance"], links))
                self._undistilled += 1

    def _distil(self, connection: Connection) -> None:
        """Raise the links of the best hubs, and price the head of the queue by what is known now."""
        nodes = list({node.id: node for node in self._recent}.values())
        scores, _ = hits(*_edges(nodes), [node.relevance for node in nodes])
        best_hub: dict[int, float] = {}
        for score, node in sorted(zip(scores.round(2).tolist(), nodes, strict=True)):
            best_hub.update(dict.fromkeys(node.links, score))
        raised = sorted(
            (id_ for id_, hub in best_hub.items() if hub >= _STRONG_HUB), key=lambda id_: -best_hub[id_]
        )
        revised = {}
        for row in link_crawls.head_of_queue(connection, self._crawl_id, raised, _REVISED_ADDRESSES):
            if _is_open(row):
                hints = {**row.hints, "hub": best_hub.get(row.id, 0.0)}
                revised[row.id] = {"hints": hints, "cost": self.cost(hints)}
        queue.update_rows(connection, revised)


def link_scores(connection: Connection, crawl_id: int) -> dict[int, dict[str, Any]]:
    """PageRank and hub score of every fetched page, by its row in the frontier."""
    rows = link_crawls.judged(connection, crawl_id)
    nodes = [JudgedPage(row.id, row.relevance, row.links or []) for row in rows]
    edges = _edges(nodes)
    hubs, _ = hits(*edges, [node.relevance for node in nodes])
    scores = zip(nodes, hubs.tolist(), pagerank(*edges, len(nodes)).tolist(), strict=True)
    return {node.id: {"hub": hub, "pagerank": rank} for node, hub, rank in scores}


def _is_open(row: Row) -> bool:
    """Waiting for its first fetch, and neither a start page nor a sitemap."""
    return row.state == State.WAITING and row.outcome is None and "evidence" in (row.hints or {})


def _merged(old: NewTask, new: NewTask) -> NewTask:
    first, second = old.hints or {}, new.hints or {}
    if "evidence" not in first or "evidence" not in second:
        return old
    both = merge(first["evidence"], second["evidence"])
    hints = {**first, "evidence": both, "detour": min(first["detour"], second["detour"])}
    return old._replace(hints=hints, depth=min(old.depth, new.depth))


def _edges(nodes: Sequence[JudgedPage]) -> tuple[list[int], list[int]]:
    """The links among the nodes, by their places in the sequence."""
    places = {node.id: place for place, node in enumerate(nodes)}
    sources, targets = [], []
    for place, node in enumerate(nodes):
        inside = [places[target] for target in node.links if target in places]
        sources += [place] * len(inside)
        targets += inside
    return sources, targets
