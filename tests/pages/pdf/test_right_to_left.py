import shutil
import subprocess

import pytest

from webmine.pages.pdf.reader import read_pdf
from webmine.pages.pdf.right_to_left import Cluster, in_reading_order

ARABIC = "في المدينة، لا يزال فيها 250 جسرا (حسب إحصاء عام 2019) وتستعمل برنامج Open Map للرسم."
HEBREW = "העיר שוכנת על הנהר, ויש בה כ-250 גשרים (נכון לשנת 2019) וגם נמל קטן."
ENGLISH = "The sign says مدينة قديمة in white paint."


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("ﻡﻼﺳ", "سلام"),
        ("2.5 (בא) דג", "גד (אב) 2.5"),
        ("2.5 )בא( דג", "גד (אב) 2.5"),
        ("see דג בא now", "see אב גד now"),
    ],
)
def test_glyphs_from_left_to_right(seen, meant):
    assert in_reading_order([Cluster(glyph, 0, 0, 0, 10) for glyph in seen], False) == meant


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Debian's chromium")
@pytest.mark.slow
def test_pages_printed_by_chromium(tmp_path):
    right, left = " ".join([ARABIC] * 6), " ".join([HEBREW] * 9)
    (tmp_path / "page.html").write_text(
        f"<meta charset=utf-8><body dir=rtl style='font-family: DejaVu Sans'><p dir=ltr>{ENGLISH}</p>"
        f"<p>{ARABIC} {HEBREW}</p><div style='columns: 2; gap: 3em'>{right}"
        f"<p style='break-before: column'>{left}",
        encoding="utf-8",
    )
    options = [
        "--headless",
        "--no-sandbox",
        "--no-pdf-header-footer",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        "chromium",
        *options,
        f"--user-data-dir={tmp_path}/profile",
        "--print-to-pdf=page.pdf",
        "page.html",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = read_pdf((tmp_path / "page.pdf").read_bytes()).text
    assert text.split() == " ".join([ENGLISH, ARABIC, HEBREW, right, left]).split()
