"""The frontier's cost at ten thousand and at a million addresses, and how much one database can take."""

import multiprocessing
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from tests.postgres import Postgres
from webmine.store import runs
from webmine.store.database import Store
from webmine.store.frontier import crawls, hosts, queue
from webmine.store.frontier.queue import NewTask

BATCH = 16
SECONDS = 5


def join(store: Store) -> tuple[int, crawls.Crawl]:
    with store.write() as connection:
        run_id = runs.start_run(connection, "site", "bench", {}, None)
        return run_id, crawls.join(connection, crawls.CrawlIdentity("bench", "site", "key", ""), run_id)


def address(number: int) -> NewTask:
    scattered = number * 2654435761 % 2**32
    return NewTask(f"https://host{scattered % 1000}.example/articles/{scattered}", cost=scattered / 2**32)


def fill(store: Store, crawl_id: int, start: int, stop: int) -> None:
    for first in range(start, stop, 5000):
        with store.write() as connection:
            queue.add(connection, crawl_id, map(address, range(first, first + 5000)))


def take(store: Store, run_id: int, crawl: crawls.Crawl, wanted: int) -> list[queue.Task]:
    with store.write() as connection:
        return queue.lease(connection, crawl.id, run_id, wanted, lambda host: 2)


def acknowledge(store: Store, run_id: int, crawl: crawls.Crawl, tasks: list[queue.Task]) -> None:
    """With five links a page, of which one is new."""
    with store.write() as connection:
        held = queue.still_held(connection, run_id, [task.id for task in tasks])
        links = [address(number) for id_ in held for number in (10**7 + id_, *range(id_ // 2, id_ // 2 + 4))]
        queue.add(connection, crawl.id, links)
        queue.acknowledge(connection, crawl.round, {id_: {"outcome": "ok"} for id_ in held})


def milliseconds_a_lease(store: Store, run_id: int, crawl: crawls.Crawl) -> float:
    times = []
    for _ in range(300):
        started = time.perf_counter()
        tasks = take(store, run_id, crawl, 1)
        times.append(time.perf_counter() - started)
        acknowledge(store, run_id, crawl, tasks)
    return 1000 * statistics.median(times)


def work(folder: str, url: str | None, with_turns: bool) -> float:
    """Addresses a second that one worker leases and acknowledges, with no fetching in between."""
    with Store(folder, url) as store:
        (run_id, crawl), done, started = join(store), 0, time.monotonic()
        while time.monotonic() - started < SECONDS:
            tasks = take(store, run_id, crawl, BATCH)
            if with_turns:
                delays = {task.host: 0 for task in tasks}
                with store.write() as connection:
                    hosts.exchange_turns(connection, run_id, {}, delays)
                with store.write() as connection:
                    hosts.exchange_turns(connection, run_id, dict.fromkeys(delays, time.monotonic()), {})
            acknowledge(store, run_id, crawl, tasks)
            done += len(tasks)
        return done / (time.monotonic() - started)


def measure(name: str, url: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder, Store(folder, url) as store:
        run_id, crawl = join(store)
        for start, stop in ((0, 10_000), (10_000, 1_000_000)):
            fill(store, crawl.id, start, stop)
            taking = milliseconds_a_lease(store, run_id, crawl)
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{name}, {stop:>9,} addresses: {taking:.2f} ms to take the next, {memory:.0f} MB of memory"
            )
        if url is None:
            print(f"{name} file: {(store.directory / 'webmine.db').stat().st_size / 2**20:.0f} MB")
        for with_turns in (False, True):
            for workers in (1, 3):
                with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
                    rates = [pool.submit(work, folder, url, with_turns) for _ in range(workers)]
                total, kind = sum(rate.result() for rate in rates), "with" if with_turns else "without"
                print(f"{name}, {workers} at work, {kind} delays: {total:,.0f} addresses a second")


def main() -> None:
    measure("SQLite", None)
    with Postgres() as postgres:
        measure("PostgreSQL", postgres.new_database())


if __name__ == "__main__":
    main()
