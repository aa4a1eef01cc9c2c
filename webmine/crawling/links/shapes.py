"""The shapes of a host's addresses, and the share of the crawl that each has earned.

This is weighted fair queueing. Each shape has a clock, and an address costs the time on its shape's clock,
which then moves on by a step: the smaller the shape's share, the longer its step.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from webmine.crawling.links.traps import FRESH
from webmine.crawling.visit import Visit
from webmine.outcomes import Outcome
from webmine.store.frontier.queue import NewTask, Task
from webmine.urls import host_of

ROOT = ""
_MOST_SHAPES, _MOST_CHILDREN = 200, 24
_OTHERS = " and others"
_NAMED_FOLDERS, _COUNTED_PARAMETERS = 4, 4
_REMEMBERED_PAGES = 10
_LEAST_WEIGHT, _LONGEST_STEP = 0.05, 1000.0
_DRIFT = 1.3  # a step that is off by this factor is worth pricing a shape's waiting addresses again

_TOKEN = re.compile(r"(?=.*\d[a-z]+\d|.*[a-z]\d+[a-z].*\d)[\w=%-]{6,}|\d{9,}|\d+\.\d{4,}", re.I)
_NUMBER = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"\.[a-z]{2,5}\d?$", re.I)
_LEAST_LISTED = 3  # the new links that make a copy a listing after all
# Counts of pages and links since the last page of any worth.
_SUSPECT, _SPENT, _SPENT_AT_HOST = 30, 400, 1500


def shape_name(url: str) -> str:
    """Return what an address shares with its like: folders, depth, and the kind of its query.

    >>> shape_name("https://a.example/blog/2019/ten-tips.html?page=2")
    '/blog/N/*?page=N'
    """
    parts = urlsplit(url)
    *folders, last = parts.path.strip("/").split("/")
    names = [_kind_of(name) if n < _NAMED_FOLDERS else "*" for n, name in enumerate(folders)]
    last = _ENDING.sub("", last)
    is_named = parts.query or not last or _NUMBER.search(last)
    path = "/" + "/".join([*names, _kind_of(last) if is_named else "*"])
    if not parts.query:
        return path
    first, *others = parts.query.split("&")
    name, _, value = first.partition("=")
    kind = "N" if value.isdecimal() and len(value) < 9 else "*"
    return f"{path}?{_kind_of(name)}={kind}" + "&*" * min(len(others), _COUNTED_PARAMETERS - 1)


def view_name(url: str, page_shape: str) -> str:
    """Return the shape of a page's link to itself with a query. In a folder, all pages' views are alike.

    >>> view_name("https://a.example/wiki/Bees?action=edit", "/wiki/*")
    '/wiki/*?action=*'
    """
    path = page_shape.removesuffix(_OTHERS).partition("?")[0]
    own_path, _, query = shape_name(url).partition("?")
    return f"{path if own_path.count('/') > 1 else own_path}?{query}"


def _kind_of(segment: str) -> str:
    """A word stays, with N for its numbers. A phrase or a random token becomes a star."""
    if len(segment) > 30 or _TOKEN.fullmatch(segment) or len(_LETTERS.findall(segment)) > 1:
        return "*"
    return _NUMBER.sub("N", segment)


def is_plain(url: str) -> bool:
    """Say whether an address looks like an archive's: shallow, with no token, and a number as its query."""
    parts = urlsplit(url)
    segments = parts.path.strip("/").split("/")
    value = parts.query.partition("=")[2]
    if parts.query and not (value.isdecimal() and len(value) < 9):
        return False
    return len(segments) <= _NAMED_FOLDERS and not any(map(_TOKEN.fullmatch, segments))


def lead_allowed(cost: float) -> float:
    """Return how far the crawl may run ahead of an address that is in flight."""
    return 24 + cost / 10


@dataclass
class AddressShape:
    parent: str = ROOT  # the shape of the page that first led here
    via: int = 0  # that page
    clock: float = 0.0
    step: float = 1.0
    pending: int = 0  # addresses that are queued or in flight
    fetched: int = 0
    # Means over the latest pages.
    new_text: float = 1.0
    worth: float = 1.0  # new text, or else links to shapes that give it
    copies: float = 0.0
    fruitless: int = 0  # pages and links since the last page of any worth

    def observe(self, new_text: float, worth: float, is_copy: bool) -> None:
        self.fetched += 1
        pages = min(self.fetched, _REMEMBERED_PAGES)
        self.new_text += (new_text - self.new_text) / pages
        self.worth += (worth - self.worth) / pages
        self.copies += (is_copy - self.copies) / pages


@dataclass
class HostShapes:
    """Shapes form a tree by where they were found, so a trap of many shapes gets the share of one."""

    shapes: dict[str, AddressShape] = field(default_factory=dict)
    now: float = 0.0  # the highest cost that has been fetched
    fetched: int = 0
    fruitless: int = 0
    priced_at: int = 0  # `fetched` when the waiting addresses were last priced again

    @classmethod
    def load(cls, data: dict[str, Any] | None) -> Self:
        counts = dict(data or {})
        shapes = {name: AddressShape(*values) for name, values in counts.pop("shapes", {}).items()}
        return cls(shapes, **counts)

    def dump(self) -> dict[str, Any]:
        return vars(self) | {"shapes": {name: [*vars(one).values()] for name, one in self.shapes.items()}}

    def place(self, name: str, parent: str) -> str:
        """Return the name under which a shape is kept. Past a limit, new ones are kept together."""
        if name in self.shapes:
            return name
        if len(self.shapes) >= _MOST_SHAPES and parent != ROOT:
            return parent
        if sum(shape.parent == parent for shape in self.shapes.values()) >= _MOST_CHILDREN:
            return parent + _OTHERS
        return name

    def open(self, name: str, parent: str, via: int) -> AddressShape:
        return self.shapes.setdefault(name, AddressShape(parent, via))

    def steps(self) -> dict[str, float]:
        """Return the step of each shape that has pending addresses. The shortest is 1."""
        long_ago = self.now - 2 * lead_allowed(self.now)  # an address may leave the queue without a fetch
        active = {name for name, shape in self.shapes.items() if shape.pending and shape.clock >= long_ago}
        families: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for name in active:
            while name != ROOT and name not in (family := self._family_of(name, families)):
                family.add(name)
                name = self.shapes[name].parent
        weights, unshared = {}, [(ROOT, 1.0)]
        while unshared:
            name, share = unshared.pop()
            if name in active:  # it keeps half, however many shapes have come of it
                share /= 2 if families[name] else 1
                weights[name] = share * min(max(2 * self.shapes[name].worth, _LEAST_WEIGHT), 1)
            for family in families[name].values():
                unshared += [(child, share / len(families[name]) / len(family)) for child in family]
        most = max(weights.values(), default=1)
        return {name: most / max(weight, most / _LONGEST_STEP) for name, weight in weights.items()}

    def _family_of(self, name: str, families: dict[str, dict[int, set[str]]]) -> set[str]:
        """Return the shapes, so far, that were found on the same page as this one."""
        shape = self.shapes[name]
        return families[shape.parent][shape.via]

    def price_again(self, steps: dict[str, float]) -> dict[str, float]:
        """Return the factor by which to stretch the queue of each shape whose share has changed.

        This happens ever more seldom, so that its cost stays small beside the crawl's.
        """
        if self.fetched < 1.08 * self.priced_at + 4:
            return {}
        self.priced_at, factors = self.fetched, {}
        for name, step in steps.items():
            shape = self.shapes[name]
            if shape.clock > self.now and not 1 / _DRIFT < step / shape.step < _DRIFT:
                factors[name], shape.step = step / shape.step, step
                shape.clock = self.now + (shape.clock - self.now) * factors[name]
        return factors


class _NewLink(NamedTuple):
    task: NewTask
    host: HostShapes
    name: str  # of its shape

    @property
    def shape(self) -> AddressShape | None:
        return self.host.shapes.get(self.name)


class Sharing:
    """One batch of visits, judged by the shapes of their hosts, which it updates.

    It says which new links the crawl takes, and in what order, so that no trap can use up the budget.
    """

    def __init__(self, hosts: dict[str, HostShapes], seen: set[str]) -> None:
        self._hosts = hosts
        self._seen = seen
        self._taken: list[_NewLink] = []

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

    def _link(self, task: NewTask, source: Task, source_name: str) -> _NewLink:
        host = self._hosts[host_of(task.url)]
        if host is not self._hosts[source.host]:
            return _NewLink(task, host, host.place(shape_name(task.url), ROOT))
        is_view = task.url.startswith(source.url.partition("?")[0] + "?")
        name = view_name(task.url, source_name) if is_view else shape_name(task.url)
        return _NewLink(task, host, host.place(name, source_name))

    def _judge(self, visit: Visit, is_copy: bool, own: AddressShape, links: list[_NewLink]) -> list[_NewLink]:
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


def _links_of_copy(visit: Visit, links: list[_NewLink], own: AddressShape) -> list[_NewLink]:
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


def _draw_on_allowance(link: _NewLink) -> bool:
    """A page with no new text may lead only so often to where there has long been none."""
    shape = link.shape
    if shape and shape.fetched and not shape.fruitless:
        return True
    if shape and shape.fruitless >= _SUSPECT:
        shape.fruitless += 1
    if link.host.fruitless >= _SPENT:
        link.host.fruitless += 1
    return link.host.fruitless < _SPENT_AT_HOST and not (shape and shape.fruitless >= _SPENT)
