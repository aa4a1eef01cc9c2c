"""Small files that unpack to far too much are refused with the cause, and honest large ones are read."""

import gzip
import io
import random
import tracemalloc
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tests.archives import record
from tests.word_files import make_docx, paragraph
from webmine import api

pytestmark = pytest.mark.slow
MIB = 2**20


def workbook(rows, **more_parts):
    """A header, and then these rows of XML."""
    book, plain, file = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["text"])
    book.save(plain)
    with zipfile.ZipFile(plain) as parts, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(name, parts.read(name).replace(b"</sheetData>", f"{rows}</sheetData>".encode()))
        for name, content in more_parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def row(text, place=""):
    return f'<row {place}><c t="inlineStr"><is><t>{text}</t></is></c></row>'


def parquet(texts):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), file, compression="zstd", store_schema=False)
    return file.getvalue()


def imported(store, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return api.import_paths(store, "notes", [tmp_path / name])


OVERSIZED = {
    "cell.xlsx": (lambda: workbook(row("a" * 22 * MIB)), "one cell or text in it is over 20 MiB"),
    "rows.xlsx": (lambda: workbook("<row/>" * 500_000), "elements"),
    "gap.xlsx": (lambda: workbook(row("Far.", 'r="3000000"')), "a sheet has over 1,048,576 rows"),
    "wide.xlsx": (lambda: workbook('<row><c r="XFD1"/></row>' * 3000), "elements"),
    "parts.xlsx": (lambda: workbook("", **dict.fromkeys(map(str, range(10_001)), "")), "over 10,000 parts"),
    "cell.parquet": (lambda: parquet(["a" * 22 * MIB]), "one cell or text in it is over 20 MiB"),
    "repeats.parquet": (
        lambda: parquet(pyarrow.DictionaryArray.from_arrays([0] * 100, ["a" * MIB])),
        "it unpacks to over",
    ),
    "paragraphs.docx": (lambda: make_docx(paragraph("a") * 120_000), "it unpacks to over"),
    "varied.docx": (
        lambda: make_docx("".join(f"<w:p>{number}</w:p>" for number in range(100_001))),
        "over 100,000 paragraphs",
    ),
    "header.warc.gz": (lambda: gzip.compress(b"WARC/1.0\r\nA: " + b"a" * 2 * MIB), "header is over 1 MiB"),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_file_is_refused_with_the_cause(store, tmp_path, name):
    make, cause = OVERSIZED[name]
    result = imported(store, tmp_path, name, make())
    [error] = result.errors
    assert result.pages == 0 and name in error and "too large" in error and cause in error


def test_so_is_a_syllabus(webmine, serve, tmp_path):
    (tmp_path / "year7.docx").write_bytes(make_docx(paragraph("a") * 120_000))
    engine = {"engine": "searxng", "engine_url": serve({}).url}
    done = webmine.crawl("search", keywords=tmp_path / "year7.docx", check=False, **engine)
    assert done.returncode and "too large: it unpacks to over" in done.stderr


def test_honest_files_are_read(store, tmp_path):
    picture = random.Random(0).randbytes(25 * MIB)
    far_apart = row("Bees.") + '<row><c r="XFD3"/></row>' + row("Wasps.", 'r="1048576"')
    result = imported(store, tmp_path, "a.xlsx", workbook(far_apart, picture=picture))
    assert (result.pages, result.errors) == (2, [])


def test_a_chunked_and_gzipped_record_is_not_unpacked_whole(store, tmp_path):
    zipped = gzip.compress(b" " * 128 * MIB, 1)
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped)
    huge = record("huge", chunked, Content_Encoding="gzip", Transfer_Encoding="chunked")
    tracemalloc.start()
    try:
        result = imported(store, tmp_path, "a.warc", huge + record("bees", b"<p>Bees make honey.</p>"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.pages == 1 and "1 too large" in result.notes[0] and peak < 100 * MIB


def test_an_import_keeps_to_the_time_limit(store, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBMINE_READ_TIMEOUT", "0.05")
    result = imported(store, tmp_path, "slow.docx", make_docx(paragraph("Tide mills") * 20_000))
    assert result.pages == 0 and "reading took over WEBMINE_READ_TIMEOUT (0.05 s)" in result.errors[0]
    monkeypatch.setenv("WEBMINE_READ_TIMEOUT", "soon")
    with pytest.raises(api.InputError, match="WEBMINE_READ_TIMEOUT must be a number"):
        api.import_paths(store, "notes", [tmp_path / "slow.docx"])
