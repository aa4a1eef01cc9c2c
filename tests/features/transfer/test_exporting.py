import csv
import json
import random
import resource
import tempfile
from datetime import date, datetime

import openpyxl
import pyarrow.parquet
import pytest
from sqlalchemy import insert, select

from tests.searches import add_search, article
from tests.stored import add_pages
from tests.web.visiting import client_for
from webmine import api
from webmine.errors import InputError
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.sets import save_set
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.features.transfer.exporting import export_table, table_names
from webmine.files import workbook
from webmine.files.writers import FORMATS, Table, columns, write_table
from webmine.pages.document import Document, Record
from webmine.store.database import Collection
from webmine.store.runs import start_run
from webmine.store.schema import crawls, frontier, pages
from webmine.toolkit.exports import EXPORTED_TABLES, exported_table

JUDGMENT = Document(
    "Held: appeal allowed.",
    "=1+1",
    date(1999, 2, 1),
    records=[Record("Pen 2", 0, {"name": "Pen", "url": "/pen"}), Record("Ink 3", 0, {"price": "3"})],
    fields={"petitioner": "Ram", "bench": ["A", "B"], "judges": ["A.", "B."]},
)


def read(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text().splitlines()]
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    if path.suffix == ".csv":
        with path.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def exported(store, table, suffix=".jsonl", **options):
    path = store.directory / "out" / f"{table}{suffix}"
    written = export_table(Collection(store, "search"), table, path, **options)
    rows = read(path)
    assert written.rows == len(rows)
    return rows


def add_crawl(store):
    with store.write() as connection:
        start_run(connection, "site", "search", {"depth": "1"}, None)
        crawl = {"collection": "search", "spider": "site", "key": "", "state": "open", "scope": ""}
        connection.execute(insert(crawls).values(id=1, round=1, spent=0, **crawl))
        address = insert(frontier).values(crawl_id=1, host="a.test", state="done", cost=0, depth=0)
        connection.execute(
            address.values(url="http://a.test/", outcome="robots", fetched_at=0, pagerank=0.25)
        )
        connection.execute(address.values(url="http://a.test/next", state="waiting"))


def test_every_table_in_every_format(any_store):
    add_pages(any_store, "search", {"http://a.test/j": JUDGMENT})
    add_search(any_store, "memory", {"old": None})
    add_search(any_store, "memory", {"http://a.test/": article(1), "http://a.test/gone": None})
    assign_tiers(Collection(any_store, "search"))
    add_crawl(any_store)
    for suffix in FORMATS:
        sizes = {table: len(exported(any_store, table, suffix)) for table in table_names()}
        assert list(sizes.values())[:9] == [2, 2, 2, 0, 0, 1, 2, 2, 0]
    read_page, gone = exported(any_store, "results")
    assert (read_page["keyword"], read_page["tier"], read_page["word_count"]) == ("memory", "high", 101)
    assert (gone["rank"], gone["outcome"], gone["tier"]) == (2, "HTTP 404", None)
    fetched, waiting = exported(any_store, "fetches")
    assert (fetched["pagerank"], fetched["fetched_at"]) == (0.25, "1970-01-01T00:00:00+00:00")
    assert waiting["outcome"] == "pending"


@pytest.mark.parametrize(
    ("suffix", "title", "published"),
    [
        (".csv", "'=1+1", "1999-02-01"),
        (".xlsx", "=1+1", datetime(1999, 2, 1)),
        (".parquet", "=1+1", date(1999, 2, 1)),
    ],
)
def test_flat_formats_give_fields_columns(store, suffix, title, published):
    add_pages(store, "search", {"u": JUDGMENT})
    [page] = exported(store, "pages", suffix)
    assert (page["title"], page["published"], page["bench"]) == (title, published, "A; B")
    assert json.loads(page["fields"]) == JUDGMENT.fields
    pen, ink = exported(store, "records", suffix)
    assert (pen["url"], pen["fields.url"], pen["name"], ink["price"]) == ("u", "/pen", "Pen", "3")


def test_json_lines_keep_text_and_objects_exactly(store):
    add_pages(store, "search", {"u": JUDGMENT, "v": "a\u2028b\x0c\x85é"})
    first, second = exported(store, "pages")
    assert (first["fields"], first["published"], first["cluster"]) == (JUDGMENT.fields, "1999-02-01", None)
    assert second["text"] == "a\u2028b\x0c\x85é"


def test_gone_at_comes_after_the_released_columns(store):
    add_pages(store, "search", {"u": "Two words"})
    assert list(exported(store, "pages")[0])[-3:] == ["fields", "language", "gone_at"]


def test_a_set_limits_the_rows(store):
    add_search(store, "memory", {"a": article(1), "b": article(2, "soup")})
    save_set(Collection(store, "search"), "soups", Criteria(query="soup"))
    for table in ("pages", "results"):
        assert [row["url"] for row in exported(store, table, page_set="soups")] == ["b"]


def test_a_crawl_that_read_nothing_can_be_exported(store, webmine):
    add_crawl(store)
    assert len(webmine.export("fetches")) == len(webmine.export("fetches", "search")) == 2
    for suffix in FORMATS:
        assert exported(store, "pages", suffix) == []


def test_a_table_that_a_feature_registers_reaches_the_command_the_api_and_the_app(
    store, webmine, monkeypatch
):
    table_names()  # the features register first, or their tables would be lost with the copy
    monkeypatch.setattr(EXPORTED_TABLES, "_registered", EXPORTED_TABLES._registered[:])

    @exported_table(99, columns("url word_count", {int: "word_count"}))
    def lengths(export):
        """How long each page is."""
        return export.of_pages(select(pages.c.url, pages.c.word_count))

    add_pages(store, "search", {"u": "Two words"})
    assert webmine.export("lengths") == [{"url": "u", "word_count": 2}]
    assert "lengths" in webmine.run("export", "--help").stdout
    assert api.read_table(store, "search", "lengths").word_count.tolist() == [2]
    assert "How long each page is" in client_for(store).get("/downloads").text
    assert client_for(store).get("/downloads/lengths.csv").text.split() == ["url,word_count", "u,2"]


def test_awkward_cells_do_not_break_excel(tmp_path):
    texts = ["=A1", "#N/A", "a\x07b\uffff", "<r><&</r>", "http://a.test/" + "x" * 3000, "🙂" * 20_000]
    rows = [{"url": text, "day": date(1850, 1, 1)} for text in texts]
    written = write_table(Table("pages", {"url": str, "day": date}, lambda: rows), tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value.strip() for cell in sheet["A"][1:]] == [
        *texts[:2],
        "a b",
        *texts[3:5],
        "🙂" * 16_383 + "…",
    ]
    assert (sheet["B2"].value, sheet.freeze_panes) == ("1850-01-01", "A2")
    assert "cut" in written.notes[0]


def test_a_full_sheet_goes_on_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 2)
    write_table(Table("t", {"n": int}, lambda: [{"n": n} for n in range(4)]), tmp_path / "a.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "a.xlsx").worksheets
    assert [[cell.value for cell in sheet["A"]] for sheet in sheets] == [["n", 0, 1], ["n", 2, 3]]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_interrupted_export_leaves_the_old_file(tmp_path, suffix):
    def rows():
        yield {"n": 1}
        raise KeyboardInterrupt

    path = tmp_path / f"a{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(Table("t", {"n": int}, rows), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(
    ("table", "name", "cause"),
    [
        ("page", "a.csv", "results, pages"),
        ("pages", "a.doc", ".csv"),
        ("pages", "webmine.db/a.csv", "Cannot write"),
    ],
)
def test_mistakes(store, table, name, cause):
    with pytest.raises(InputError, match=cause):
        export_table(Collection(store, "search"), table, store.directory / name)


def test_a_csv_has_the_byte_order_mark_only_on_request(store, tmp_path):
    add_pages(store, "notes", {"http://a.test/": "Café"})
    export_table(Collection(store, "notes"), "pages", tmp_path / "plain.csv")
    export_table(Collection(store, "notes"), "pages", tmp_path / "excel.csv", bom=True)
    assert (tmp_path / "excel.csv").read_bytes() == b"\xef\xbb\xbf" + (tmp_path / "plain.csv").read_bytes()
    with pytest.raises(InputError, match="takes a byte order mark"):
        export_table(Collection(store, "notes"), "pages", tmp_path / "a.jsonl", bom=True)


@pytest.mark.slow
def test_a_full_disk_gives_one_line_and_leaves_no_file(store, tmp_path, monkeypatch, capfd):
    add_pages(
        store, "notes", {f"http://a.test/{n}": random.Random(n).randbytes(2000).hex() for n in range(120)}
    )
    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(out))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for path in (out / f"a{suffix}" for suffix in FORMATS):
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
        try:
            with pytest.raises(InputError) as raised:
                export_table(Collection(store, "notes"), "pages", path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert str(raised.value) == f"Cannot write {path}: File too large. Choose another place."
    assert (capfd.readouterr().err, list(out.iterdir())) == ("", [])
