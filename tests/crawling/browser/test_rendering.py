"""One crawl with render=auto, of a site that has every kind of page."""

import pytest

from tests.crawling.browser.sites import crawl, fetches, script, shell, writes
from tests.servers import Reply, Server, redirect
from tests.spiders.helpers import article, prose

SHORT = "The library is closed on Monday for the holiday."
BUILT = ("/", "/linked", "/late", "/posted", "/cookie", "/module", "/worker", "/shadow", "/framed", "/noisy")


def routes():
    pages = {
        "/linked": shell("", head="<script defer src=/app.js></script>"),
        "/linked-too": shell("", head="<script defer src=/app.js></script>"),
        "/late": shell(f"setTimeout(() => {{ {writes('/late')} }}, 1500)", "<div id=app>Loading…</div>"),
        "/posted": shell(fetches("/echo", f"{{method: 'POST', body: '{prose('/posted')}'}}")),
        "/cookie": Reply(shell(fetches("/members")), headers={"Set-Cookie": "visit=1", "ETag": '"same"'}),
        "/module": shell("", head="<script type=module>import '/module.js'</script>"),
        "/worker": shell("new Worker('/worker.js').onmessage = event => app.innerText = event.data"),
        "/shadow": shell(f"app.attachShadow({{mode: 'open'}}).innerHTML = '<p>{prose('/shadow')}'"),
        "/noisy": shell(
            f"alert(1); open('/popup'); {writes('/noisy')} setInterval(() => fetch('/poll'), 50)"
        ),
        "/framed": shell(writes("/framed"), "<div id=app></div><img src=/photo><iframe src=/frame></iframe>"),
        "/latin": Reply(
            shell(f"app.innerText = 'Café. {prose(1)}'").encode("latin-1"),
            content_type="text/html; charset=iso-8859-1",
        ),
        "/gone": Reply(shell(writes("/gone")), 404),
        "/to-gone": shell("document.title = ''; location.replace('/nowhere')"),
        "/moved": shell("document.title = ''; location = '/hop'"),
        "/loop": shell("document.title = ''; location.reload()"),
        "/says-gone": shell("app.innerHTML = '<h1>Page not found</h1>'"),
        "/unlisted": shell(
            f"{writes(2)} document.head.insertAdjacentHTML('beforeend', '<meta name=robots content=noindex>')"
        ),
        "/broken": shell("app.innerHTML = nothing()", "<div id=app>Loading…</div>"),
        "/wall": shell(fetches("/pass"), "<p>Checking your browser before you go on.<div id=app></div>"),
        "/short": shell(fetches("/widget"), f"<p>{SHORT}</p><div id=weather></div>"),
        "/plain": article("/plain", head="<script src=/widget></script>"),
    }
    return pages | {
        "/": shell(writes("/", pages)),
        "/app.js": script(f"if (location.pathname == '/linked') {writes('/linked')} else {writes(3)}"),
        "/module.js": script(writes("/module")),
        "/worker.js": script("fetch('/data').then(r => r.text()).then(text => postMessage(text))"),
        "/data": prose("/worker"),
        "/echo": lambda asked: asked.body,
        "/members": lambda asked: prose("/cookie") if asked.headers["Cookie"] == "visit=1" else None,
        "/hop": redirect("/arrived"),
        "/arrived": shell(writes("/arrived")),
    }


@pytest.fixture(scope="module")
def site():
    with Server(routes()) as server:
        yield server


@pytest.fixture(scope="module")
def crawled(chromium, site, tmp_path_factory):
    return crawl(tmp_path_factory.mktemp("rendering"), site, settings={"REDIRECT_MAX_TIMES": 3})


@pytest.mark.parametrize("path", BUILT)
def test_the_text_that_scripts_build_is_stored(crawled, path):
    assert crawled.pages[path].text == prose(path)


def test_a_page_keeps_its_encoding(crawled):
    assert crawled.pages["/latin"].text.startswith("Café.")


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        ("/gone", "HTTP 404"),
        ("/to-gone", "HTTP 404"),
        ("/says-gone", "soft 404"),
        ("/loop", "too many redirects"),
        ("/unlisted", "noindex"),
        ("/broken", "no text"),
        ("/wall", "bot wall"),
    ],
)
def test_what_is_not_a_page_is_not_stored(crawled, path, outcome):
    assert crawled.outcomes[path] == outcome
    assert path not in crawled.pages


def test_a_page_is_stored_where_its_script_led(crawled):
    assert crawled.pages["/arrived"].text == prose("/arrived")
    assert "/moved" not in crawled.pages


def test_ordinary_pages_and_bot_checks_are_not_run(crawled, site):
    assert crawled.pages["/short"].text == SHORT
    assert crawled.pages["/plain"].text == prose("/plain")
    assert not {"/widget", "/pass"} & set(site.fetched())


def test_the_site_is_asked_for_no_more_than_the_text_needs(crawled, site):
    asked = site.fetched()
    assert [asked.count(path) for path in ("/", "/linked", "/app.js")] == [1, 1, 1]
    assert not {"/photo", "/favicon.ico", "/popup"} & set(asked)


def test_every_request_names_the_crawler_and_a_pages_cookie_reaches_its_scripts(crawled, site):
    assert all(asked.headers["User-Agent"].startswith("webmine/") for asked in site.log)
    assert {asked.headers["Cookie"] for asked in site.log if asked.path == "/members"} == {"visit=1"}


def test_nothing_troubles_the_log(crawled):
    assert "ERROR" not in crawled.said
    assert "WARNING" not in crawled.said
