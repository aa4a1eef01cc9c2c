import asyncio
import os
import random
import resource
import signal
import time
from collections import Counter
from itertools import pairwise

import psutil
import pytest
from sqlalchemy import func, select

from tests.commands import Webmine
from tests.spiders.helpers import stored, tree_site, wait_until
from webmine.crawling.workers.pool import WorkerPool
from webmine.outcomes import NotRead
from webmine.store.runs import list_runs
from webmine.store.schema import runs

MOST_IN_FLIGHT_AT_A_HOST = 16


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_kills_and_ctrl_c_lose_nothing_and_leave_no_process(webmine, serve, store):
    site = serve(tree_site(300))
    arguments = {"url": f"{site.url}/p/0", "cluster": "no"}
    rng = random.Random(0)
    for ending in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        with site.holding_after(rng.randint(20, 70)) as wait_until_held:
            crawl = webmine.start_crawl("site", **arguments)
            wait_until_held()
            workers = psutil.Process(crawl.pid).children(recursive=True)
            crawl.send_signal(ending)
        _, said = crawl.communicate(timeout=60)
        assert crawl.returncode != 0
        assert ending == signal.SIGKILL or ("same command" in said and "Traceback" not in said)
        wait_until(lambda workers=workers: all(map(is_gone, workers)))

    webmine.crawl("site", **arguments)

    assert len(stored(store, site)) == 300
    assert len(site.fetched()) <= 300 + 2 * MOST_IN_FLIGHT_AT_A_HOST
    with store.read() as connection:
        assert [run["status"] for run in list_runs(connection)] == ["finished", "died", "stopped", "died"]


def test_a_full_disk_fails_the_run_and_the_next_goes_on(webmine, serve, store):
    site = serve(tree_site(300))
    with site.holding_after(0) as wait_until_held:
        crawl = webmine.start_crawl("site", url=f"{site.url}/p/0", cluster="no")
        wait_until_held()
        resource.prlimit(crawl.pid, resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))
    _, said = crawl.communicate(timeout=120)
    assert crawl.returncode == 1
    assert "free space" in said
    assert "Traceback" not in said
    assert len(stored(store, site)) < 300

    webmine.crawl("site", url=f"{site.url}/p/0", cluster="no")
    assert len(stored(store, site)) == 300
    assert len(site.fetched()) <= 300 + MOST_IN_FLIGHT_AT_A_HOST


def test_two_runs_share_a_crawl_and_its_delay_and_one_closes_it(any_store, serve):
    def joined():
        with any_store.read() as connection:
            return connection.scalar(select(func.count(runs.c.crawl_id)))

    site = serve(tree_site(50))
    webmine = Webmine(any_store.directory, WEBMINE_DB=any_store.url.render_as_string(hide_password=False))
    arguments = {"url": f"{site.url}/p/0", "cluster": "no", "max_pages": 30}
    settings = {"DOWNLOAD_DELAY": 0.05, "WEBMINE_WORKERS": 1}
    with site.holding_after(1):
        crawls = [webmine.start_crawl("site", settings, **arguments) for _ in range(2)]
        wait_until(lambda: joined() == 2)

    said = [crawl.communicate(timeout=300) for crawl in crawls]

    assert [crawl.returncode for crawl in crawls] == [0, 0], said
    assert sum("Report:" in stdout for stdout, _ in said) == 1
    assert len(stored(any_store, site)) == 30
    assert set(Counter(site.fetched()).values()) == {1}
    times = [asked.at for asked in site.log]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.05


@pytest.mark.parametrize(
    ("work", "argument", "outcome"), [(time.sleep, 600, "timeout"), (os._exit, 1, "unreadable")]
)
@pytest.mark.slow
def test_a_page_that_hangs_or_kills_its_worker_harms_no_other(work, argument, outcome):
    async def read_three():
        pool = WorkerPool(2, timeout=1)
        try:
            jobs = [pool.run(work, argument), pool.run(abs, -1), pool.run(abs, -2)]
            return [*await asyncio.gather(*jobs, return_exceptions=True), await pool.run(abs, -3)]
        finally:
            pool.close()

    bad, *others = asyncio.run(read_three())
    assert isinstance(bad, NotRead)
    assert bad.outcome == outcome
    assert others == [1, 2, 3]
