"""Browsers that crash or hang are replaced, and none outlives its crawl."""

import signal
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.crawling.browser.sites import shell, writes
from tests.spiders.helpers import outcomes, prose, stored, wait_until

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


def test_a_browser_that_hangs_or_crashes_is_replaced(chromium, serve, webmine, store):
    started, crashed = set(), []

    def crash_once(asked):
        if not crashed:
            crashed.extend(descendants(crawl))
            for process in crashed:
                with suppress(psutil.NoSuchProcess):
                    if "chrom" in process.name() and "driver" not in process.name():
                        process.kill()
        return note_processes(asked)

    def note_processes(asked):
        started.update(descendants(crawl))
        return ""

    site = serve(
        {
            "/": HANGS + "<a href=/crashes></a>",
            "/running": note_processes,
            "/crashes": shell(f"fetch('/crash').then(() => {{ {writes(1)} }})"),
            "/crash": crash_once,
        }
    )
    with crawling(webmine, site, WEBMINE_RENDER_TIMEOUT=3) as crawl:
        said = crawl.communicate(timeout=300)

    assert outcomes(store, site) == {"/": "timeout", "/crashes": "ok"}, said
    assert stored(store, site)["/crashes"].text == prose(1)
    assert site.fetched().count("/crash") == 2
    wait_until(lambda: not any(map(is_alive, started)))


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
