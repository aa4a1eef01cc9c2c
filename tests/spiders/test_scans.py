"""Slow work in a crawl or an import: its own lane, its progress, kills and Ctrl-C."""

import asyncio
import signal
import threading
import time
from contextlib import closing

import pytest

from tests.pages.pdf.test_ocr import LOCKS, needs_tesseract
from tests.pdfs import draw_pdf, make_pdf, scanned
from tests.servers import Reply, page
from tests.spiders.helpers import outcomes, wait_until
from webmine import api
from webmine.crawling.workers.pool import WorkerPool, unfinished_scans
from webmine.crawling.workers.processes import Processes
from webmine.crawling.workers.serving import Lane, read_scanned_page
from webmine.features.housekeeping.collections import list_collections
from webmine.pages.pdf.ocr_settings import OcrSettings, read_settings
from webmine.pages.pdf.reader import read_pdf
from webmine.pages.pdf.reflow import PrintedLine
from webmine.store.database import Collection
from webmine.store.runs import list_runs

BLANK = scanned(make_pdf([""]))


class Ocr:
    """Stands in for the lane of scans. It reads the pages that it is allowed to, and waits at the others."""

    def __init__(self):
        self.read, self.may_read = [], lambda number: True

    async def page(self, number):
        while not self.may_read(number):
            await asyncio.sleep(0.02)
        self.read.append(number)
        return [PrintedLine(f"Sheet {'abcd'[number]} of the survey.", 50, 300, 100, 10, number)]


@pytest.fixture
def ocr(monkeypatch):
    lane, run = Ocr(), Processes.run

    def run_but_ocr(processes, work, *arguments):
        return lane.page(arguments[1]) if work is read_scanned_page else run(processes, work, *arguments)

    monkeypatch.setattr(Processes, "run", run_but_ocr)
    return lane


def stop_when(condition):
    def stop():
        wait_until(condition)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=stop, daemon=True).start()


@needs_tesseract
@pytest.mark.slow
def test_workers_read_a_scan_as_one_process_does(tmp_path):
    scan = draw_pdf(*(scanned(make_pdf([text])) for text in (LOCKS, "Then they go on.")))
    with closing(WorkerPool(2, 60, OcrSettings("eng", 90), tmp_path / "ocr")) as pool:

        async def read():
            return await pool.run(read_pdf, scan), await pool.run(read_settings)

        document, settings = asyncio.run(read())
    assert document.text.split() == f"{LOCKS} Then they go on.".split() and document.fields == {
        "ocr": "pages 1-2"
    }
    assert settings == ("eng", 90) and not (tmp_path / "ocr").exists()


def test_no_process_starts_for_calls_that_were_cancelled():
    async def stop():
        processes = Processes(2, Lane("json", 60, OcrSettings("eng", 60)))
        await processes.run(int)
        busy = asyncio.ensure_future(processes.run(time.sleep, 30))
        waiting = asyncio.ensure_future(processes.run(int))
        await asyncio.sleep(0)
        waiting.cancel()
        await asyncio.sleep(0.3)
        started = len(processes._workers)
        busy.cancel()
        processes.close()
        return started

    assert asyncio.run(stop()) == 1


@needs_tesseract
def test_pages_pass_the_scans_ahead_of_them(webmine, serve, store, ocr):
    routes = {f"/{n}": page("Locks", f"Lock {n} is {n} miles up. {LOCKS}") for n in range(6, 12)}
    routes |= {
        f"/{n}": Reply(draw_pdf(BLANK) + b"%d" % n * 2000, content_type="application/pdf")
        for n in range(1, 6)
    }
    site = serve(routes)
    ocr.may_read = lambda number: list(outcomes(store, site).values()).count("ok") >= 6
    narrow = {
        "CONCURRENT_REQUESTS": 2,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 3000,
    }
    webmine.crawl(
        "site", narrow, url=" ".join(f"{site.url}/{n}" for n in range(1, 12)), depth=0, cluster="no"
    )
    assert list(outcomes(store, site).values()) == ["ok"] * 11


@needs_tesseract
@pytest.mark.parametrize("way", ["crawl", "import"])
def test_a_scan_goes_on_from_the_page_at_which_it_was_stopped(webmine, serve, store, tmp_path, ocr, way):
    (tmp_path / "1").write_text(LOCKS)
    (tmp_path / "2").write_bytes(draw_pdf(*[BLANK] * 4))
    site = serve(
        lambda asked: (
            Reply((tmp_path / asked.path[1:]).read_bytes(), content_type="")
            if asked.path[1:].isdigit()
            else None
        )
    )

    def run():
        if way == "crawl":
            return webmine.crawl(
                "iterate", url=site.url + "/{n}", last=2, collection="c", cluster="no", check=False
            )
        return webmine.run("import", tmp_path / "2", tmp_path / "1", "-c", "c", check=False)

    folder = unfinished_scans(Collection(store, "c"))
    ocr.may_read = lambda number: number < 2
    stop_when(lambda: len(list(folder.glob("*/*"))) == 2 and list_collections(store))
    stopped = run()
    assert stopped.returncode == 130 and "Traceback" not in stopped.stderr
    assert len(api.read_table(store, "c", "pages")) == 1
    assert way == "crawl" or "of 4 scanned pages" in stopped.stderr

    ocr.may_read = lambda number: True
    assert run().returncode == 0
    assert sorted(ocr.read) == [0, 1, 2, 3] and not folder.exists()
    assert any("Sheet a" in text and "Sheet d" in text for text in api.read_table(store, "c", "pages").text)


def test_an_unfinished_scan_goes_with_its_collection(store, tmp_path):
    (tmp_path / "a.txt").write_text(LOCKS)
    api.import_paths(store, "c", [tmp_path / "a.txt"])
    (folder := unfinished_scans(Collection(store, "c"))).joinpath("file").mkdir(parents=True)
    api.delete_collection(store, "c")
    assert not folder.exists()


def test_ctrl_c_does_not_wait_for_a_site(webmine, serve):
    site = serve({"/": page("Locks", LOCKS)})
    with site.holding_after(1):
        stop_when(site.fetched)
        stopped = webmine.crawl("site", {"DOWNLOAD_TIMEOUT": 3600}, url=site.url, check=False)
    assert stopped.returncode == 130 and "Traceback" not in stopped.stderr


def test_ctrl_c_ends_the_closing_analysis_and_the_next_run_does_it(webmine, serve, store, monkeypatch):
    site, begun = serve({"/": page("Locks", LOCKS)}), []

    def endless_at_first(collection, near):
        begun.append(True)
        while len(begun) == 1:
            time.sleep(0.01)

    monkeypatch.setattr("webmine.pipelines.analysis.mark_duplicates", endless_at_first)
    stop_when(lambda: begun)
    assert webmine.crawl("site", url=site.url, cluster="no", check=False).returncode == 130
    asked = len(site.fetched())
    webmine.crawl("site", url=site.url, cluster="no")
    assert len(begun) == 2 and site.fetched()[asked:].count("/") == 0
    with store.read() as connection:
        assert [run["status"] for run in list_runs(connection)] == ["finished", "stopped"]
