"""Which new links a crawl takes, and in what order, so that no trap can use up its budget."""

from collections import Counter
from typing import NamedTuple

from webmine.crawling.links.novelty import FRESH
from webmine.crawling.links.shapes import (
    ROOT,
    HostShapes,
    Shape,
    is_plain,
    lead_allowed,
    shape_name,
    view_name,
)
from webmine.items import Visit
from webmine.outcomes import Outcome
from webmine.store.frontier.queue import NewTask, Task
from webmine.urls import host_of

_LEAST_LISTED = 3  # the new links that make a copy a listing after all
# Counts of pages and links since the last page of any worth.
_SUSPECT, _SPENT, _SPENT_AT_HOST = 30, 400, 1500


class _Link(NamedTuple):
    task: NewTask
    host: HostShapes
    name: str  # of its shape

    @property
    def shape(self) -> Shape | None:
        return self.host.shapes.get(self.name)


class Sharing:
    """One batch of visits, judged by the shapes of their hosts, which it updates."""

    def __init__(self, hosts: dict[str, HostShapes], seen: set[str]) -> None:
        self._hosts = hosts
        self._seen = seen
        self._taken: list[_Link] = []

    def add(self, visit: Visit, is_copy: bool) -> Counter[str]:
        """Learn from a visit and take its links. Returns how many were left out, by host and shape."""
        task, host = visit.task, self._hosts[visit.task.host]
        own_name = task.shape or host.place(shape_name(task.url), ROOT)
        own = host.open(own_name, ROOT, 0)
        own.pending = max(own.pending - (task.outcome is None), 0)
        host.now, host.fetched = max(host.now, task.cost), host.fetched + 1
        new = {found.url: found for found in reversed(visit.found) if found.url not in self._seen}
        links = [self._link(found, task, own_name) for found in reversed(new.values())]
        kept = self._judge(visit, is_copy, own, links) if visit.reading else links
        for link in kept:
            parent = own_name if link.host is host else ROOT
            link = link._replace(name=link.host.place(link.name, parent))
            shape = link.host.open(link.name, parent, task.id)
            earliest = max(task.cost if link.host is host else 0, link.host.now - lead_allowed(link.host.now))
            shape.clock, shape.pending = max(shape.clock, earliest), shape.pending + 1
            self._taken.append(link)
            self._seen.add(link.task.url)
        return Counter(host_of(one.task.url) + one.name for one in links if one.task.url not in self._seen)

    def _link(self, task: NewTask, source: Task, source_name: str) -> _Link:
        host = self._hosts[host_of(task.url)]
        if host is not self._hosts[source.host]:
            return _Link(task, host, host.place(shape_name(task.url), ROOT))
        is_view = task.url.startswith(source.url.partition("?")[0] + "?")
        name = view_name(task.url, source_name) if is_view else shape_name(task.url)
        return _Link(task, host, host.place(name, source_name))

    def _judge(self, visit: Visit, is_copy: bool, own: Shape, links: list[_Link]) -> list[_Link]:
        host, new_text = self._hosts[visit.task.host], 0 if is_copy else visit.new_text
        if is_copy:
            links = _links_of_copy(visit, links, own)
        targets = [link.shape for link in links if link.shape and link.shape is not own]
        leads_on = any(shape.fetched and shape.new_text >= 0.5 for shape in targets)
        worth = max(new_text, leads_on)
        own.observe(new_text, worth, is_copy)
        # An archive's pages may differ in nothing but their numbers.
        may_be_archive = visit.outcome == Outcome.OK and not is_copy and is_plain(visit.task.url)
        if worth >= FRESH or may_be_archive:
            own.fruitless = host.fruitless = 0
        else:
            own.fruitless, host.fruitless = own.fruitless + 1, host.fruitless + 1
        if new_text >= FRESH:
            return links
        return [link for link in links if _draw_on_allowance(link)]

    def priced(self, reprices: bool) -> tuple[list[tuple[NewTask, float]], dict[str, dict[str, float]]]:
        """Return the links with their costs, and by host the factors for addresses that wait already."""
        steps = {id(host): host.steps() for host in self._hosts.values()}
        factors = {name: host.price_again(steps[id(host)]) for name, host in self._hosts.items() if reprices}
        arriving = Counter((id(link.host), link.name) for link in self._taken)
        tasks = []
        for link in self._taken:
            shape = link.host.shapes[link.name]
            is_first_in_line = shape.pending == arriving.pop((id(link.host), link.name), None)
            if is_first_in_line or not reprices:
                shape.step = steps[id(link.host)].get(link.name, shape.step)
            shape.clock += shape.step
            tasks.append((link.task._replace(shape=link.name), shape.clock))
        return tasks, factors


def _links_of_copy(visit: Visit, links: list[_Link], own: Shape) -> list[_Link]:
    """None, unless the page is a listing: the pages of an index often share their one paragraph."""
    listed = [
        link
        for link in links
        if (shape := link.shape) and shape is not own and shape.copies < 0.5 and shape.fruitless < _SUSPECT
    ]
    if len(listed) >= _LEAST_LISTED:
        return listed + [link for link in links if link.shape is own]
    canonical = visit.frontier_row.get("canonical")
    return [one for one in links if one.task.url == canonical and len(one.task.url) < len(visit.task.url)]


def _draw_on_allowance(link: _Link) -> bool:
    """A page with no new text may lead only so often to where there has long been none."""
    shape = link.shape
    if shape and shape.fetched and not shape.fruitless:
        return True
    if shape and shape.fruitless >= _SUSPECT:
        shape.fruitless += 1
    if link.host.fruitless >= _SPENT:
        link.host.fruitless += 1
    return link.host.fruitless < _SPENT_AT_HOST and not (shape and shape.fruitless >= _SPENT)
