"""Tidying between real crawls."""

from tests.servers import redirect
from tests.spiders.helpers import article, outcomes, searx, stored
from webmine import api


def test_a_renamed_crawl_goes_on_and_leaves_out_what_was_removed(webmine, store, serve):
    routes = {"/": article("home", ["/a", "/moved"]), "/moved": redirect("/b")}
    site = serve(routes | {path: article(path) for path in ("/a", "/b", "/later")})
    crawl = {"url": f"{site.url}/", "cluster": "no"}
    webmine.crawl("site", **crawl)
    webmine.run("remove", f"{site.url}/", f"{site.url}/moved")
    api.rename_collection(store, "site", "news")
    site.routes["/"] = article("home", ["/a", "/b", "/moved", "/later"])

    said = webmine.crawl("site", collection="news", **crawl).stdout

    assert "1 new, 0 changed, 1 unchanged, 0 gone" in said
    assert set(stored(store, site)) == {"/a", "/later"}
    assert outcomes(store, site)["/moved"] == "removed"
    assert f"{site.url}/moved" not in (store.directory / "reports" / "news.html").read_text()

    api.allow_again(store, "news", [f"{site.url}/b"])
    webmine.crawl("site", collection="news", revisit="due", **crawl)
    assert set(stored(store, site)) == {"/a", "/b", "/later"}


def test_a_removed_site_is_not_fetched_for_a_new_search(webmine, store, serve):
    good, spam = serve({"/": article("good")}), serve({"/": article("spam")}, host="127.0.0.2")
    engine = serve({"/search": searx(lambda query: [f"{spam.url}/", f"{good.url}/"])})
    search = {"keyword": "article", "engine": "searxng", "engine_url": engine.url, "cluster": "no"}
    webmine.crawl("search", {"WEBMINE_ALLOW_PRIVATE": 1}, **search)
    api.remove_pages(store, "search", site=spam.url)
    assert list(api.read_table(store, "search", "results").url) == [f"{good.url}/"]
    spam.log.clear()

    webmine.crawl("search", {"WEBMINE_ALLOW_PRIVATE": 1}, **search)

    assert spam.log == []
    assert list(api.read_table(store, "search", "results").outcome) == ["ok", "removed"]
