import asyncio
import shutil
from contextlib import closing

import pytest

from tests.pages.pdf.slow_scan import slow_page_of_a_scan
from tests.pdfs import at, draw_pdf, make_pdf, scanned
from webmine.crawling.workers.pool import WorkerPool
from webmine.errors import InputError
from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_settings import OcrSettings, read_settings
from webmine.pages.pdf.reader import read_pdf

LOCKS = "The keeper opens the lower gates at six, and the barges wait in the basin until the water is level. "
TYPED = at(50, 50, "The canal was dug by hand in nine years, and has been in use ever since it") + at(
    50, 62, "was opened, but for two hard winters in which it froze from end to end."
)
PICTURE = scanned(make_pdf([LOCKS * 3]))
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Debian's tesseract-ocr")


def refusal(data):
    with pytest.raises(NotRead) as caught:
        read_pdf(data)
    assert caught.value.outcome == Outcome.SCAN
    return caught.value.detail


@needs_tesseract
def test_picture_pages_are_read_in_their_place():
    document = read_pdf(draw_pdf(TYPED, "", PICTURE + at(50, 800, "Scanned by the county library")))
    assert document.text.startswith("The canal was dug") and document.text.count(LOCKS.strip()) == 3
    assert document.fields == {"ocr": "page 3"}
    assert [block.anchor for block in document.blocks if block.anchor] == ["page=1", "page=3"]


@needs_tesseract
def test_a_page_that_is_upside_down():
    assert LOCKS in read_pdf(draw_pdf(scanned(make_pdf([LOCKS * 5]), rotation=180))).text


def test_without_tesseract_a_scan_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "tesseract-ocr" in refusal(draw_pdf(PICTURE + at(50, 800, "Scanned by the county library")))


def test_without_tesseract_the_picture_pages_of_a_text_are_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = read_pdf(draw_pdf(TYPED, PICTURE, PICTURE))
    assert document.text.startswith("The canal was dug")
    assert document.fields["unread"].startswith("pages 2-3: install Tesseract")


@needs_tesseract
@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("WEBMINE_OCR_LANGUAGES", "eng, elvish", "lacks the language 'elvish'"),
        ("WEBMINE_OCR_TIMEOUT", "0.000001", "took over WEBMINE_OCR_TIMEOUT"),
    ],
)
def test_the_cause_of_a_failure_is_named(monkeypatch, setting, value, cause):
    monkeypatch.setenv(setting, value)
    assert cause in refusal(draw_pdf(PICTURE))


@pytest.mark.parametrize("typed", ["soon", "0", "-1", "inf", "nan"])
def test_a_bad_time_limit_is_refused(typed):
    with pytest.raises(InputError, match="WEBMINE_OCR_TIMEOUT must be"):
        read_settings({"WEBMINE_OCR_TIMEOUT": typed})


@pytest.mark.slow
def test_a_worker_gets_the_settings_and_the_time_of_each_page():
    settings = OcrSettings("eng+hin", 90)
    with closing(WorkerPool(1, 1, settings)) as pool:
        assert asyncio.run(pool.run(slow_page_of_a_scan)) == settings
