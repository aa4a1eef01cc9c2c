"""A site of 1,000 pages, crawled while `kill -9` strikes at 20 seeded moments."""

import random
import time

from benchmarks.crawling import fresh_webmine
from tests.servers import Server
from tests.spiders.helpers import stored, tree_site, wait_until
from webmine.store.database import Store

PAGES, KILLS = 1000, 20


def main() -> None:
    rng, pages = random.Random(0), tree_site(PAGES)
    with Server(lambda asked: time.sleep(0.05) or pages(asked)) as site, fresh_webmine() as webmine:
        arguments = {"url": f"{site.url}/p/0", "cluster": "no"}
        for reached in sorted(rng.sample(range(PAGES - 50), KILLS)):
            crawl, asked_before = webmine.start_crawl("site", **arguments), len(site.log)
            wait_until(lambda n=reached, m=asked_before: len(site.log) > m and len(set(site.fetched())) >= n)
            time.sleep(rng.uniform(0, 0.05))
            crawl.kill()
            crawl.communicate()
        webmine.crawl("site", **arguments)
        with Store(webmine.directory) as store:
            found = stored(store, site)
    is_exact = set(found) == {f"/p/{number}" for number in range(PAGES)}
    print(f"{len(found):,} pages stored after {KILLS} kills; exactly the site's pages: {is_exact}")
    print(f"{len(site.fetched()) - PAGES} requests were repeated")


if __name__ == "__main__":
    main()
