import shutil
import subprocess
from pathlib import Path

import pytest

from tests.pdfs import at, draw_pdf, make_pdf, scanned
from webmine.errors import InputError
from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_settings import read_settings
from webmine.pages.pdf.reader import read_pdf

pytestmark = pytest.mark.slow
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
@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_scan_that_is_turned(rotation):
    assert read_pdf(draw_pdf(scanned(make_pdf([LOCKS]), rotation=rotation))).text == LOCKS.strip()


@needs_tesseract
def test_a_small_scan_under_a_long_stamp():
    stamp = "".join(
        at(50, 30 + 10 * n, f"Copy {n} of the papers lodged with the navigation board", 8) for n in range(5)
    )
    document = read_pdf(draw_pdf(f"q 0.7 0 0 0.7 80 0 cm {PICTURE} Q {stamp}"))
    assert document.text.startswith("Copy 0") and LOCKS in document.text


@needs_tesseract
def test_a_stamp_of_much_small_print():
    terms = "of the terms on which the navigation board lends its papers, for private study and no other use"
    stamp = "".join(at(30, 500 + 8 * n, f"Clause {n} {terms}", 7) for n in range(16))
    assert LOCKS in read_pdf(draw_pdf(PICTURE + stamp)).text


@needs_tesseract
def test_a_tesseract_that_names_no_folder_reads_the_page_itself(tmp_path, monkeypatch):
    listing = "printf 'List of available languages (1):\\neng\\n'"
    (program := tmp_path / "tesseract").write_text(
        f'#!/bin/sh\nif [ "$1" = --list-langs ]; then {listing}; else {shutil.which("tesseract")} "$@"; fi'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert LOCKS in read_pdf(draw_pdf(PICTURE)).text
    monkeypatch.setenv("WEBMINE_OCR_LANGUAGES", "elvish")
    assert "lacks the language 'elvish'" in refusal(draw_pdf(PICTURE))


def test_a_picture_without_print_and_a_searchable_scan_need_no_ocr(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert read_pdf(draw_pdf(scanned(make_pdf([""])) + TYPED, f"{PICTURE} 3 Tr {TYPED}")).fields == {}


@needs_tesseract
def test_a_scan_in_another_language_is_read_in_it_or_not_at_all(monkeypatch, tmp_path):
    german = "Der Wärter hebt früh die Tore, und die Kähne müssen in dem Becken warten, bis es voll ist."
    scan = draw_pdf(scanned(make_pdf([german])))
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True).stdout
    (tmp_path / "eng.traineddata").symlink_to(Path(listing.split('"')[1], "eng.traineddata"))
    with monkeypatch.context() as only_english:
        only_english.setenv("TESSDATA_PREFIX", str(tmp_path))
        assert "tesseract-ocr-deu" in refusal(scan)
    if "deu" not in listing.split():
        pytest.skip("needs Debian's tesseract-ocr-deu")
    assert read_pdf(scan).text == german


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
