"""One crawl on several Scrapyd nodes, with things going wrong. A test runs it small, a benchmark large."""

import json
import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import select

from tests.commands import Webmine
from tests.nodes import RunningNode
from tests.servers import RESET, Reply, Server
from tests.spiders.helpers import tree_site, wait_until
from webmine.store.database import Store
from webmine.store.runs import list_runs
from webmine.store.schema import pages

REST_SECONDS = 1
_FAULTS = [Reply(status=429, headers={"Retry-After": REST_SECONDS}), Reply(status=503), RESET]


class Outcome(NamedTuple):
    stored: Counter  # rows for each URL
    expected: set
    faults: int
    fetched_again: int  # pages that were served whole more than once
    shortest_gap: float  # between two requests at one host
    shortest_rest: float  # after a 429
    runs: list
    closings: int


class UnreliableSite:
    """Some pages fail at the first try. None is served until the site is opened."""

    def __init__(self, size, fault_share, seed):
        rng = random.Random(seed)
        failing = rng.sample(range(size), round(size * fault_share))
        self._faults = {f"/p/{number}": _FAULTS[(seed + n) % 3] for n, number in enumerate(failing)}
        self._pages = tree_site(size)
        self.failed = {}
        self.opened = threading.Event()

    def __call__(self, asked):
        self.opened.wait()
        if fault := self._faults.pop(asked.path, None):
            self.failed[asked.at] = fault.status
        return fault or self._pages(asked)


@contextmanager
def cluster(folder, database, size):
    webmine = Webmine(folder, WEBMINE_DB=database)
    with ExitStack() as stack:
        nodes = [stack.enter_context(RunningNode(webmine)) for _ in range(size)]
        for node in nodes:
            node.wait_until_ready()
        yield webmine, nodes


def start_workers(webmine, nodes, arguments, settings):
    timetable = webmine.directory / "timetable.toml"
    lines = [f"nodes = {json.dumps([node.url for node in nodes])}", "[jobs.sites]", 'cron = "@yearly"']
    lines += ['spider = "site"', f"workers = {len(nodes)}"]
    for table, values in (("arguments", arguments), ("settings", settings)):
        lines += [f"{table}.{name} = {json.dumps(value)}" for name, value in values.items()]
    timetable.write_text("\n".join(lines))
    webmine.run("schedule", timetable, "--now", "sites")


def crawl_through_chaos(folder, postgres, hosts, pages_a_host, delay, fault_share, patience):
    database = postgres.new_database()
    with ExitStack() as stack:
        webmine, nodes = stack.enter_context(cluster(folder, database, 3))
        sites = [
            stack.enter_context(Server(UnreliableSite(pages_a_host, fault_share, n), f"127.0.0.{n + 1}"))
            for n in range(hosts)
        ]
        arguments = {"url": [f"{site.url}/p/0" for site in sites], "cluster": False}
        settings = {"DOWNLOAD_DELAY": delay, "DOWNLOAD_TIMEOUT": patience, "WEBMINE_WORKERS": 1}
        start_workers(webmine, nodes, arguments, settings | {"AUTOTHROTTLE_ENABLED": False})

        def has_served(share):
            return sum(len(site.log) for site in sites) >= share * hosts * pages_a_host

        store = stack.enter_context(Store(folder, database))
        wait_until(lambda: sum(bool(run["crawl_id"]) for run in _runs(store)) == len(nodes), patience)
        for site in sites:
            site.routes.opened.set()
        wait_until(lambda: has_served(0.25) and _busiest(store), patience)
        os.kill(_busiest(store)["pid"], signal.SIGKILL)
        wait_until(lambda: has_served(0.6), patience)
        postgres.stop()
        time.sleep(1)
        postgres.start()
        wait_until(lambda: time.sleep(0.5) or all(node.is_idle() for node in nodes), patience)
        return _outcome(store, sites, pages_a_host, nodes)


def _runs(store):
    with store.read() as connection:
        return list_runs(connection)


def _busiest(store):
    working = [run for run in _runs(store) if run["counts"]]
    return max(working, key=lambda run: sum(run["counts"].values()), default=None)


def _outcome(store, sites, pages_a_host, nodes):
    with store.read() as connection:
        stored = Counter(connection.scalars(select(pages.c.url)))
    gaps = [
        (site.routes.failed.get(earlier), later - earlier)
        for site in sites
        for earlier, later in pairwise(sorted(asked.at for asked in site.log))
    ]
    faults = sum(len(site.routes.failed) for site in sites)
    return Outcome(
        stored,
        {f"{site.url}/p/{number}" for site in sites for number in range(pages_a_host)},
        faults,
        sum(len(site.fetched()) - len(set(site.fetched())) for site in sites) - faults,
        min(gap for _, gap in gaps),
        min(gap for status, gap in gaps if status == 429),
        _runs(store),
        sum(node.log().count("Report: ") for node in nodes),
    )
