import threading
from collections import Counter
from itertools import pairwise

from tests.spiders.helpers import article, outcomes, stored, tree_site, wait_until
from webmine.store import runs


def test_a_host_that_waits_holds_no_slot(webmine, serve, store):
    """With one slot, the quick host is read whole while the other waits out its Crawl-delay."""
    slow = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 250", "/": article("slow")}, host="127.0.0.2")
    quick = serve(tree_site(8))
    settings = {"CONCURRENT_REQUESTS": 1, "DOWNLOAD_DELAY": 0.05}
    crawl = webmine.start_crawl("site", settings, url=f"{slow.url} {quick.url}/p/0", cluster="no")
    try:
        wait_until(lambda: len(stored(store, quick)) == 8)
    finally:
        crawl.kill()
        crawl.communicate()
    assert slow.fetched() == []
    assert min(later.at - earlier.at for earlier, later in pairwise(quick.log)) >= 0.05


def test_every_address_of_a_hanging_host_ends_after_a_few_requests(webmine, serve, store):
    over = threading.Event()
    site = serve(lambda asked: None if "robots" in asked.path else over.wait())
    settings = {"DOWNLOAD_TIMEOUT": 0.2, "DOWNLOAD_DELAY": 0.01, "ROBOTSTXT_OBEY": 0}
    webmine.crawl("iterate", settings, check=False, url=site.url + "/{n}", last=80)
    over.set()
    assert Counter(outcomes(store, site).values()) == {"timeout": 80}
    assert len(site.fetched()) <= 12


def test_max_per_host_counts_across_workers(webmine, serve, store):
    def running():
        with store.read() as connection:
            return len(runs.list_runs(connection))

    site = serve(tree_site(100))
    with site.holding_after(4):
        crawls = [
            webmine.start_crawl("site", url=f"{site.url}/p/0", max_per_host=20, cluster="no") for _ in "ab"
        ]
        wait_until(lambda: running() == 2)
    said = "".join(crawl.communicate()[0] for crawl in crawls)
    assert len(site.fetched()) == 20
    assert "Hosts that reached max_per_host, and may have more pages: 1" in said
