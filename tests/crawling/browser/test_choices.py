"""The arguments render, wait_for and scroll, and a machine without a browser."""

import pytest
from scrapy.settings import Settings

from tests.crawling.browser.sites import crawl, shell, writes
from tests.servers import Reply
from tests.spiders.helpers import article, prose
from webmine import settings
from webmine.crawling.arguments import Arguments
from webmine.crawling.browser.programs import check_rendering
from webmine.errors import WebmineError

NO_BROWSER = {"SELENIUM_BROWSER_EXECUTABLE_PATH": "no-such-browser"}
SHORT = "The library is closed on Monday for the holiday."
SITE = {
    "/": article("/", ["/a", "/b", "/short"]),
    "/a": shell(writes("/a")),
    "/b": shell(writes("/b"), "<div id=app>Loading…</div>"),
    "/short": shell(writes("/short"), f"<p>{SHORT}</p><div id=app></div>"),
}
UNRENDERED = {"/": "ok", "/a": "needs a browser", "/b": "needs a browser", "/short": "ok"}


def test_without_a_browser_auto_says_once_how_to_get_one(serve, tmp_path):
    crawled = crawl(tmp_path, serve(SITE), settings=NO_BROWSER)

    assert crawled.outcomes == UNRENDERED
    assert crawled.pages["/short"].text == SHORT
    assert crawled.said.count("apt-get install chromium") == 1


def test_without_a_browser_always_fails_before_it_fetches(serve, webmine):
    site = serve(SITE)

    done = webmine.crawl("site", NO_BROWSER, check=False, url=site.url, render="always")

    assert done.returncode != 0
    assert "apt-get install chromium" in done.stderr
    assert site.log == []


def test_a_browser_that_does_not_start_fails_the_crawl(chromium, serve, webmine):
    broken = {"SELENIUM_BROWSER_EXECUTABLE_PATH": "false"}

    done = webmine.crawl("site", broken, check=False, url=serve(SITE).url, render="always")

    assert done.returncode != 0
    assert "did not start" in done.stderr
    assert "Traceback" not in done.stderr


def test_never_leaves_scripts_alone(serve, tmp_path):
    assert crawl(tmp_path, serve(SITE), render="never").outcomes == UNRENDERED


def test_an_archive_is_read_after_waiting_and_scrolling(chromium, serve, tmp_path):
    """The delay is longer than any timer that is waited for unasked."""
    lazy_list = """
        let left = 2;
        const add = text => app.insertAdjacentHTML('beforeend', `<p style="height: 2000px">${text}</p>`);
        setTimeout(() => add('Ready.'), 5500);
        onscroll = () => left && fetch(`/more?${left--}`).then(r => r.text()).then(add);
    """
    routes = {
        "/1": shell(lazy_list, f"<p>{prose(0)}</p><div id=app></div>"),
        "/2": Reply(prose(2), content_type="text/plain"),
        "/3": Reply(shell(writes(3)), 404),
        "/more": lambda asked: f"Left: {asked.target[-1]}.",
    }
    site = serve(routes)

    crawled = crawl(
        tmp_path, site, "iterate", url=site.url + "/{n}", last=3, css="#app", wait_for="#app p", scroll=5
    )

    assert crawled.pages["/1"].text.split() == ["Ready.", "Left:", "2.", "Left:", "1."]
    assert crawled.pages["/2"].text == prose(2)
    assert (crawled.outcomes["/3"], crawled.details["/3"]) == ("missing", "HTTP 404")


@pytest.mark.parametrize(
    ("arguments", "changed", "message"),
    [
        ({"render": "yes"}, {}, "render must be one of never, auto, always"),
        ({"wait_for": "div >"}, {}, "wait_for must be a CSS selector"),
        ({"wait_for": ""}, {}, "wait_for must be a CSS selector"),
        ({"scroll": "-1"}, {}, "scroll must be a whole number"),
        ({"scroll": "3", "render": "never"}, {}, "wait_for and scroll need the browser"),
        ({"scroll": "3"}, {"SELENIUM_DRIVER_NAME": "firefox"}, "only chrome is supported"),
        ({}, {"WEBMINE_BROWSERS": "0"}, "WEBMINE_BROWSERS must be a whole number from 1"),
        ({}, {"WEBMINE_RENDER_TIMEOUT": "soon"}, "WEBMINE_RENDER_TIMEOUT must be a whole number from 1"),
    ],
)
def test_wrong_choices_are_named(arguments, changed, message):
    chosen = Settings(changed)
    chosen.setmodule(settings, "default")
    with pytest.raises(WebmineError, match=message):
        check_rendering(Arguments.parse({"collection": "c", **arguments}), chosen)
