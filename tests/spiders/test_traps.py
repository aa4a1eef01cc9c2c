import re

from tests.spiders.helpers import article, stored
from tests.trap_sites import TRAPS, trapped_site


def test_traps_leave_the_budget_to_real_pages_and_the_cut_is_said(webmine, serve, store):
    traps = [TRAPS[name] for name in ("filters that echo", "token", "growing path", "calendar")]
    site = serve(trapped_site(30, 3, *traps))
    # One request at a time, so that the order does not depend on the machine's load.
    done = webmine.crawl(
        "site", {"CONCURRENT_REQUESTS": 1}, url=f"{site.url}/p/0", max_pages=150, cluster="no"
    )
    pages = stored(store, site)
    assert sum(path.startswith("/p/") for path in pages) == 30
    assert sum(path.startswith("/offer") for path in site.fetched()) <= 1 + 4
    assert re.search(r"on copies: .*/offer\?token=\*", done.stdout)
    assert re.search(r"still waiting at max_pages: .*/events\?day=\*", done.stdout)


def test_copies_are_not_charged_and_a_copy_that_lists_pages_is_followed(webmine, serve, store):
    def answer(asked):
        if asked.path != "/index":
            return article(asked.target)
        number = int(asked.query["page"])
        links = [f"/view?id={n}" for n in range(4 * number, 4 * number + 4)]
        return article("index", links + [f"/index?page={number + 1}"] * (number < 7))

    site = serve(answer)
    done = webmine.crawl("site", url=f"{site.url}/index?page=0", max_pages=33, cluster="no")
    assert sum(path.startswith("/view") for path in stored(store, site)) == 32
    assert "Exact copies, which max_pages does not count: 7" in done.stdout


def test_a_trap_does_not_run_ahead_while_a_chain_of_real_pages_waits_for_each_answer(webmine, serve, store):
    site = serve(trapped_site(40, 1, TRAPS["calendar"]))
    webmine.crawl("site", url=f"{site.url}/p/0", max_pages=140, cluster="no")
    assert sum(path.startswith("/p/") for path in stored(store, site)) == 40


def test_the_views_of_like_pages_share_one_shape(webmine, serve):
    names = [f"/wiki/{first}{second}" for first in "abcdef" for second in "aeiou"]

    def wiki(asked):
        views = [f"{asked.path}?oldid={number}" for number in range(10)]
        return article(asked.path, [*names, *views]) if asked.path in names else None

    done = webmine.crawl("site", url=serve(wiki).url + names[0], max_pages=40, cluster="no")
    assert re.search(r"still waiting at max_pages: .*/wiki/\*\?oldid=N", done.stdout)
