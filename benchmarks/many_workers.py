"""Three Scrapyd nodes on PostgreSQL: their speed beside one node's, and 10,000 pages through chaos."""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.chaos import REST_SECONDS, cluster, crawl_through_chaos, start_workers
from tests.postgres import Postgres
from tests.servers import Server
from tests.spiders.helpers import tree_site, wait_until

HOSTS, DELAY, LATENCY = 20, 0.2, 1.0


def seconds_with(postgres: Postgres, workers: int) -> float:
    """From submitting the job to the end of its last worker, for 2,400 pages that each take a second."""
    pages = tree_site(120)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        webmine, nodes = stack.enter_context(cluster(folder, postgres.new_database(), workers))
        sites = [
            stack.enter_context(Server(lambda asked: time.sleep(LATENCY) or pages(asked), f"127.0.0.{n + 1}"))
            for n in range(HOSTS)
        ]
        arguments = {"url": [f"{site.url}/p/0" for site in sites], "cluster": False}
        settings = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False, "CONCURRENT_REQUESTS": 8}
        started = time.monotonic()
        start_workers(webmine, nodes, arguments, settings | {"WEBMINE_WORKERS": 1})
        wait_until(lambda: time.sleep(0.5) or all(node.is_idle() for node in nodes), 3600)
        assert sum(len(site.fetched()) for site in sites) == HOSTS * 120
        return time.monotonic() - started


def speed(postgres: Postgres) -> None:
    one, three = seconds_with(postgres, 1), seconds_with(postgres, 3)
    print(f"one worker {one:.0f} s, three {three:.0f} s: {one / three:.2f} times as fast")


def chaos(postgres: Postgres) -> None:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        outcome = crawl_through_chaos(Path(folder), postgres, HOSTS, 500, DELAY, 0.03, patience=3600)
    is_exact = outcome.stored == Counter(outcome.expected)
    print(f"{outcome.stored.total():,} pages in {time.monotonic() - started:.0f} s; each once: {is_exact}")
    print(f"{outcome.faults} bad answers; {outcome.fetched_again} pages were served twice")
    print(f"shortest gap at a host: {outcome.shortest_gap:.3f} s (the delay is {DELAY})")
    print(f"shortest gap after a 429: {outcome.shortest_rest:.3f} s (Retry-After is {REST_SECONDS})")
    print("runs:", ", ".join(f"{run['status']} ({sum(run['counts'].values()):,})" for run in outcome.runs))
    print(f"closing analyses: {outcome.closings}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "chaos"])
    part = {"speed": speed, "chaos": chaos}[parser.parse_args().part]
    with Postgres() as postgres:
        part(postgres)


if __name__ == "__main__":
    main()
