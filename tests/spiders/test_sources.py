"""`site` from a feed or a file of addresses, and with a user's cookies."""

from datetime import date

from tests.servers import Reply, page, redirect
from tests.spiders.helpers import article, outcomes, prose, stored

SECRET = "k3y-of-the-members-door"


def rss(links, end="</channel></rss>"):
    items = "".join(
        f"<item><link>{link}</link><pubDate>Tue, 03 Mar 2020 09:00:00 GMT</pubDate></item>" for link in links
    )
    return Reply(f'<?xml version="1.0"?><rss version="2.0"><channel>{items}{end}', content_type="text/xml")


def test_a_feed_gives_its_entries_and_later_only_the_new_ones(webmine, serve, store):
    other = serve({"/guest": article("guest")})
    site = serve({f"/{name}": article(name, ["/about"]) for name in ("a", "b", "about")})
    site.routes["/robots.txt"] = f"Sitemap: {site.url}/sitemap.xml"
    site.routes["/news"] = rss([f"{site.url}/a", f"{other.url}/guest"])

    webmine.crawl("site", {"WEBMINE_ALLOW_PRIVATE": 1}, url=f"{site.url}/news", cluster="no")

    assert outcomes(store, site) == {"/news": "feed", "/a": "ok", f"{other.url}/guest": "ok"}
    assert stored(store, site)["/a"].published == date(2020, 3, 3)

    site.log.clear()
    site.routes["/news"] = rss(["/b", "/a"], end="<item><link>/cut-o")
    done = webmine.crawl("site", url=f"{site.url}/news", cluster="no")

    assert site.fetched() == ["/news", "/b"] and len(stored(store, site)) == 3
    assert "Warning" in done.stdout and "not well-formed XML (line 1" in done.stdout


def test_listed_addresses_with_cookies_and_a_selector(webmine, serve, store, tmp_path):
    def for_members(answer):
        return lambda asked: answer if SECRET in asked.headers.get("Cookie", "") else Reply(status=403)

    other = serve({"/": page("Open", prose(3))}, "127.0.0.2")
    links = ["/minutes", "/accounts.xlsx", "/logout"]
    site = serve(
        {
            "/": for_members("<ul>" + "".join(f'<li><a href="{link}">More</a>' for link in links)),
            "/minutes": for_members(article(2)),
            "/short": redirect(f"{other.url}/"),
        }
    )
    (cookies := tmp_path / "cookies.txt").write_text(
        f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t{SECRET}\n"
    )
    (urls := tmp_path / "urls.csv").write_text(
        f"Name;URL\nHome;{site.url}\nShort;{site.url}/short\nLost;ask Ann"
    )
    settings = {"LOG_LEVEL": "DEBUG", "WEBMINE_ALLOW_PRIVATE": 1}

    done = webmine.crawl("site", settings, urls=urls, cookies=cookies, css="article", cluster="no")

    assert outcomes(store, site) == {
        "/": "no text",
        "/minutes": "ok",
        "/short": "ok",
        "/accounts.xlsx": "unsupported type",
    }
    assert sorted(site.fetched()) == ["/", "/minutes", "/short"]
    assert "line 4 holds no web address" in done.stdout
    assert other.log and not any("Cookie" in asked.headers for asked in other.log)
    assert SECRET not in done.stdout + done.stderr
    assert not any(
        SECRET.encode() in path.read_bytes() for path in store.directory.rglob("*") if path.is_file()
    )
