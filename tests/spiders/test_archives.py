"""`iterate` by date, through a form, and from an index to its documents."""

import threading
from itertools import count
from urllib.parse import parse_qsl

from sqlalchemy import select

from tests.servers import Reply, page
from tests.spiders.helpers import article, outcomes, prose, stored, wait_until
from webmine.store.schema import frontier


def index(links, pager=""):
    rows = "".join(f'<tr><td class="case"><a href="{link}">Order</a></td></tr>' for link in links)
    return f'<html><title>Orders</title><a href="/about">About</a><table>{rows}</table>{pager}</html>'


def test_days_are_walked_and_next_goes_on(webmine, serve, store, tmp_path):
    def day(asked):
        if asked.query["on"] in days:
            return article(asked.query["on"]).replace("<nav>", '<b class="judge">Roy</b><nav>')
        return page("Cause list", f"No entries for {asked.query['on']}.")

    days = {"28-02-2020", "01-03-2020"}
    site = serve({"/list": day})
    (fields := tmp_path / "fields.toml").write_text('judge = ".judge"\nclerk = "//i"')
    given = {"url": site.url + "/list?on={date:%d-%m-%Y}", "fields": fields, "cluster": "no"}

    done = webmine.crawl("iterate", first="2020-02-28", last="2020-03-01", **given)

    assert outcomes(store, site) == {
        "/list?on=28-02-2020": "ok",
        "/list?on=29-02-2020": "missing",
        "/list?on=01-03-2020": "ok",
    }
    assert [row.fields for row in stored(store, site).values()] == [{"judge": "Roy"}] * 2
    assert "Latest day stored: 2020-03-01" in done.stdout
    assert "'clerk' (//i) matched nothing" in done.stdout and "'judge'" not in done.stdout

    site.log.clear()
    days.add("03-03-2020")
    done = webmine.crawl("iterate", first="next", max_misses=2, **given)

    assert sorted(site.fetched()) == [f"/list?on=0{n}-03-2020" for n in (2, 3, 4, 5)]
    assert len(stored(store, site)) == 3 and "Stopped after 2 missing" in done.stdout


class WebForms:
    """Answers as ASP.NET does: a post needs the session's cookie, an unused view state and the button."""

    def __init__(self, answer):
        self._answer, self._states, self._ids = answer, {}, count()

    def __call__(self, asked):
        sent = dict(parse_qsl(asked.body.decode()))
        if not sent:
            return Reply(self._form(None, ""), headers={"Set-Cookie": "ASP.NET_SessionId=s1; path=/"})
        if sent.get("__VIEWSTATE") not in self._states or "s1" not in asked.headers.get("Cookie", ""):
            return Reply("Validation of viewstate MAC failed", 400)
        day = self._states.pop(sent["__VIEWSTATE"])
        if sent.get("__EVENTTARGET") == "grid":
            return self._form(day, self._answer(day, int(sent["__EVENTARGUMENT"].removeprefix("Page$"))))
        assert (sent["go"], sent["bench"]) == ("Search", "all") and "help" not in sent
        return self._form(sent["ctl$day"], self._answer(sent["ctl$day"], 1))

    def _form(self, day, results):
        self._states[state := f"/w+{next(self._ids)}=="] = day
        return (
            '<html><title>Court</title><form method="post" action="./Orders.aspx">'
            f'<input type="hidden" name="__VIEWSTATE" value="{state}"><input type="submit" name="help">'
            '<select name="bench"><option value="all">All</option></select><input name="ctl$day">'
            f'<input type="submit" name="go" value="Search"><main>{results}</main></form></html>'
        )


def test_each_answer_to_a_form_is_a_page(webmine, serve, store):
    def answer(day, _page):
        return "<p>No records found.</p>" if day == "02/01/2020" else f"<p>{prose(day)}</p>"

    site = serve({"/Orders.aspx": WebForms(answer)})
    given = {"url": f"{site.url}/Orders.aspx", "form": "ctl$day={date:%d/%m/%Y}", "cluster": "no"}

    webmine.crawl("iterate", first="2020-01-01", last="2020-01-03", **given)

    key = "/Orders.aspx?ctl%24day=0{}%2F01%2F2020".format
    assert outcomes(store, site) == {key(1): "ok", key(2): "missing", key(3): "ok"}
    assert prose("03/01/2020") in stored(store, site)[key(3)].text


def test_a_forms_results_are_followed_through_their_postbacks(webmine, serve, store):
    def answer(day, number):
        pager = f"<a href=\"javascript:__doPostBack('grid','Page${number + 1}')\">{number + 1}</a>"
        return "" if day == "2" else index([f"/doc/{day}-{number}"], pager if number < 3 else "")

    form = WebForms(answer)
    site = serve(lambda asked: form(asked) if asked.path == "/Orders.aspx" else article(asked.path))
    given = {"url": f"{site.url}/Orders.aspx", "form": "ctl$day={n}", "follow": "td.case", "cluster": "no"}

    webmine.crawl("iterate", last=3, **given)

    assert set(stored(store, site)) == {f"/doc/{day}-{number}" for day in (1, 3) for number in (1, 2, 3)}
    ended = outcomes(store, site)
    assert [ended[f"/Orders.aspx?ctl%24day={day}"] for day in (1, 2, 3)] == ["index", "missing", "index"]


def test_follow_is_killed_and_resumed_and_later_fetches_only_what_is_new(webmine, serve, store):
    def answer(asked):
        if asked.path.startswith("/doc/"):
            return None if asked.path == "/doc/1-0" else article(asked.path)
        if not asked.path.startswith("/year/"):
            return None
        year, number = min(int(asked.path[6:]), 2), int(asked.query.get("p", 1))  # the last year repeats
        if (year, number) == (1, 3):
            may_go_on.wait(120)
        pager = f'<a href="?p={number + 1}">Next »</a>' if number < 3 and year == 1 else ""
        return index([f"/doc/{year}-{2 * number - n}" for n in (1, 2)] + added, pager)

    def is_stored(path):
        with store.read() as connection:
            return connection.scalar(select(frontier.c.page_id).filter_by(url=site.url + path))

    may_go_on, added = threading.Event(), []
    site = serve(answer)
    given = {"url": site.url + "/year/{n}", "follow": "//td/a", "max_misses": 2, "cluster": "no"}
    documents = {f"/doc/1-{n}" for n in range(1, 6)} | {"/doc/2-0", "/doc/2-1"}

    with webmine.start_crawl("iterate", **given) as crawl:
        wait_until(lambda: is_stored("/doc/1-3") or crawl.poll() is not None)
        crawl.kill()
    may_go_on.set()
    before = set(stored(store, site))
    site.log.clear()
    webmine.crawl("iterate", **given)

    assert before < set(stored(store, site)) == documents
    assert before.isdisjoint(site.fetched()) and "/year/1" not in site.fetched()
    assert outcomes(store, site)["/doc/1-0"] == "HTTP 404" and "/about" not in site.fetched()

    site.log.clear()
    added.append("/doc/new")
    webmine.crawl("iterate", **given)

    assert {path for path in site.fetched() if "doc" in path} == {"/doc/new", "/doc/1-0"}


def test_a_selector_of_an_index_that_never_matches_is_named(webmine, serve):
    site = serve({"/": index(["/doc"], '<a href="/?p=2">Next</a>'), "/doc": article(1)})

    failed = webmine.crawl("iterate", url=site.url, follow="li a", cluster="no", check=False)
    done = webmine.crawl("iterate", url=site.url, follow="td a", next_page="a.on", cluster="no")

    assert failed.returncode == 1 and "(follow li a picks no link)" in failed.stderr
    assert "Warning: follow li a picks no link" in failed.stdout
    assert "Warning: next_page a.on picks no link" in done.stdout and "follow" not in done.stdout
