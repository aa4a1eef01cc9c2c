"""The focused crawl's frontier: evidence for each waiting address, and the distiller that revises it."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from webmine.crawling.focus import link_priority
from webmine.crawling.focus.links import hits, pagerank
from webmine.crawling.focus.relevance import REMEMBERED_PAGES, TopicModel
from webmine.items import Visit
from webmine.store.frontier import crawls, queue
from webmine.store.frontier.queue import NewTask, State
from webmine.store.schema import frontier

_DISTIL_EVERY = 25
_DISTILLED_PAGES = 1000
_REVISED_ADDRESSES = 1500
_STRONG_HUB = 0.5


class Node(NamedTuple):
    id: int
    relevance: float
    links: list[int]


class Focus:
    """A waiting address's hints: `evidence`, `hub` (of its best parent) and `detour` (off-topic hops)."""

    def __init__(self, model: TopicModel, crawl_id: int) -> None:
        self.model = model
        self._crawl_id = crawl_id
        self._recent: deque[Node] = deque(maxlen=_DISTILLED_PAGES)
        self._undistilled = 0

    def recall(self, connection: Connection) -> None:
        """Learn again from the pages that earlier runs fetched."""
        judged = select(frontier).where(
            frontier.c.crawl_id == self._crawl_id, frontier.c.relevance.is_not(None)
        )
        rows = connection.execute(judged.order_by(frontier.c.fetched_at.desc()).limit(_DISTILLED_PAGES)).all()
        self._recent.extend(Node(row.id, row.relevance, row.links or []) for row in reversed(rows))
        for row in reversed(rows[:REMEMBERED_PAGES]):
            self.model.observe((row.hints or {}).get("terms", "").split())

    def cost(self, hints: dict[str, Any]) -> float:
        return 1 - link_priority.priority(self.model, hints["evidence"], hints.get("hub", 0.0))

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
                self._recent.append(Node(visit.task.id, visit.frontier_row["relevance"], links))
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
        rows = select(frontier.c.id, frontier.c.state, frontier.c.outcome, frontier.c.hints)
        head = rows.where(queue.in_state(self._crawl_id, State.WAITING)).order_by(frontier.c.cost)
        revised = {}
        for query in (
            head.limit(_REVISED_ADDRESSES),
            rows.where(frontier.c.id.in_(raised[:_REVISED_ADDRESSES])),
        ):
            for row in connection.execute(query):
                if _is_open(row):
                    hints = {**row.hints, "hub": best_hub.get(row.id, 0.0)}
                    revised[row.id] = {"hints": hints, "cost": self.cost(hints)}
        queue.update_rows(connection, revised)


def link_scores(connection: Connection, crawl_id: int) -> dict[int, dict[str, Any]]:
    """PageRank and hub score of every fetched page, by its row in the frontier."""
    judged = select(frontier.c.id, frontier.c.relevance, frontier.c.links).filter_by(crawl_id=crawl_id)
    rows = connection.execute(judged.where(frontier.c.relevance.is_not(None)))
    nodes = [Node(row.id, row.relevance, row.links or []) for row in rows]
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
    evidence = link_priority.merge(first["evidence"], second["evidence"])
    hints = {**first, "evidence": evidence, "detour": min(first["detour"], second["detour"])}
    return old._replace(hints=hints, depth=min(old.depth, new.depth))


def _edges(nodes: Sequence[Node]) -> tuple[list[int], list[int]]:
    """The links among the nodes, by their places in the sequence."""
    places = {node.id: place for place, node in enumerate(nodes)}
    sources, targets = [], []
    for place, node in enumerate(nodes):
        inside = [places[target] for target in node.links if target in places]
        sources += [place] * len(inside)
        targets += inside
    return sources, targets
