"""Browsers that crash or hang are replaced, and none outlives its crawl."""

import signal
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.browser.sites import shell, writes
from tests.crawls.helpers import article, outcomes, prose, stored, wait_until

ONE_AT_A_TIME = {"WEBMINE_BROWSERS": 1, "WEBMINE_WORKERS": 1}
HANGS = shell("app.innerHTML = ''; fetch('/running').then(() => { for (;;); })")


@contextmanager
def crawling(webmine, site, **settings):
    process = webmine.start_crawl("site", ONE_AT_A_TIME | settings, url=site.url, cluster="no")
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_crashed_browser_is_replaced_and_the_page_is_read(chromium, serve, webmine, store):
    first, second = [], []

    def crash_once(asked):
        seen = second if first else first
        seen += descendants(crawl)
        for process in first if seen is first else ():
            with suppress(psutil.NoSuchProcess):
                if "chrom" in process.name() and "driver" not in process.name():
                    process.kill()
        return ""

    site = serve({"/": shell(f"fetch('/running').then(() => {{ {writes(1)} }})"), "/running": crash_once})
    with crawling(webmine, site) as crawl:
        said = crawl.communicate(timeout=300)

    assert crawl.returncode == 0, said
    assert stored(store, site)["/"].text == prose(1)
    assert second
    wait_until(lambda: not any(map(is_alive, first + second)))


def test_a_hung_page_times_out_and_the_next_is_read(chromium, serve, webmine, store):
    routes = {"/": article(0, ["/hangs"]), "/hangs": HANGS.replace("<body>", "<a href=/next></a>")}
    site = serve(routes | {"/next": shell(writes(1))})

    with crawling(webmine, site, WEBMINE_RENDER_TIMEOUT=6) as crawl:
        said = crawl.communicate(timeout=300)

    assert outcomes(store, site) == {"/": "ok", "/hangs": "timeout", "/next": "ok"}, said


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda ending: ending.name)
def test_no_browser_outlives_the_crawl(chromium, serve, webmine, store, tmp_path, ending):
    site = serve({"/": HANGS})
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    webmine.environment["TMPDIR"] = str(temporary)

    with crawling(webmine, site, WEBMINE_RENDER_TIMEOUT=600) as crawl:
        wait_until(lambda: "/running" in site.fetched())
        started = descendants(crawl)
        crawl.send_signal(ending)
        _, said = crawl.communicate(timeout=120)

    assert len(started) > 4
    wait_until(lambda: not any(map(is_alive, started)))
    assert list(temporary.iterdir()) == []
    assert "Traceback" not in said
    assert outcomes(store, site) == {}  # the page is left for the next run
