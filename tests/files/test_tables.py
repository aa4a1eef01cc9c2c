import csv
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.errors import InputError
from webmine.files.tables import read_rows

COLUMNS = {"url": ["link"], "label": ["class"]}
ROWS = [{"url": "http://a.test/", "label": "x, y"}, {"url": "http://b.test/", "label": ""}]


def values(path, **options):
    return [row.values for row in read_rows(path, COLUMNS, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'url,label\nhttp://a.test/,"x, y"\nhttp://b.test/'),
        (
            "a.CSV",
            "\ufeffsep=;\r\nMy list, 2026;;\r\n;;\r\nNo;Class;URLs\r\n1;x, y;http://a.test/\r\n\r\n2;;http://b.test/",
        ),
        ("a.txt", " Link \tLABEL:\rhttp://a.test/\tx, y\rhttp://b.test/\t\r"),
        ("a.csv", "url | label\nhttp://a.test/ | x, y\nurl | label\nhttp://b.test/ |"),
        (
            "a.jsonl",
            '{"URL": "http://a.test/", "label": ["x", "y"]}\n\n{"link": "http://b.test/", "label": NaN}',
        ),
        ("a.json", '[\n{"url": "http://a.test/", "label": "x, y"},\n{"url": "http://b.test/"}]'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_forms_of_one_table(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(
        (content if encoding == "utf-8" else content.lstrip("\ufeff")).encode(encoding)
    )
    assert values(tmp_path / name) == ROWS


def test_excel_gives_every_visible_sheet_with_the_header(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    for label, state in [(7.0, "visible"), ("old", "hidden"), (datetime(2024, 2, 1), "visible")]:
        sheet = workbook.create_sheet()
        sheet.sheet_state = state
        for row in (["A title"], [], [None, "Label", "URL"], [None, label, "u"]):
            sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert [row["label"] for row in values(tmp_path / "a.xlsx")] == ["7", "2024-02-01"]


def test_without_a_header_cells_go_in_order(tmp_path):
    (tmp_path / "a.csv").write_text("u;x\nv;y\n")
    assert values(tmp_path / "a.csv", header_optional=True) == [
        {"url": "u", "label": "x"},
        {"url": "v", "label": "y"},
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"a,b\n1,2", "no column headed url"),
        ("a.csv", b'url,label\nu,x\nv,"open\nw,z', "line 3.*quotation"),
        ("a.csv", b"url,label\nu,x,y", "line 2: 3 cells"),
        ("a.csv", b"PK\x03\x04\x00\x00\xe9", "UTF-8"),
        ("a.jsonl", b'{"url": "u"}\n{"url": "caf\xe9"}', "line 2: not UTF-8"),
        ("a.parquet", b"url", "not a Parquet file"),
        ("a.xlsx", b"url", "not an Excel workbook"),
        ("a.xls", b"", "Save it as .xlsx"),
        ("a.jsonl", b'{"url": "u"}\n{"url"', "line 2: not JSON"),
        ("a.jsonl", b"[" * 100_000, "not JSON"),
        ("a.jsonl", b"3", "an object with url"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        values(tmp_path / name)


def test_a_line_inside_a_cell_is_not_the_header(tmp_path):
    (tmp_path / "a.csv").write_text('url\n"one\n| url | label |\ntwo"\n')
    assert values(tmp_path / "a.csv") == [{"url": "one\n| url | label |\ntwo", "label": ""}]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("label", ["é", "naïve “œuvre” – 5 €", "Größe"])
@pytest.mark.parametrize("plain_rows", [0, 5000])
def test_accents_in_any_usual_encoding(tmp_path, encoding, label, plain_rows):
    (tmp_path / "a.csv").write_text("url;label\n" + "u;x\n" * plain_rows + f"v;{label}", encoding=encoding)
    notes = []
    assert values(tmp_path / "a.csv", on_note=notes.append)[-1]["label"] == label
    assert ["windows-1252" in note for note in notes] == [True] * (encoding == "cp1252")


@pytest.mark.parametrize(
    ("separator", "labels"),
    [
        ("\t", ['"Never again," he said', "x", '"A" and "B"', 'He said "no"']),
        ("\t", ['"Never closed', "x", "y"]),
        ("\t", ['"Never closed', "x", 'a pipe of 5"', "y"]),
        (",", ['"Never again," he said', "x"]),
    ],
)
def test_quotation_marks_that_are_part_of_a_cell(tmp_path, separator, labels):
    (tmp_path / "a.csv").write_text("".join(f"url{separator}{label}\n" for label in ["label", *labels]))
    assert [row["label"] for row in values(tmp_path / "a.csv")] == labels


def test_a_bad_row_is_named_and_the_rows_below_it_are_read(tmp_path):
    (tmp_path / "a.csv").write_text('url,label\nu,"two\nlines"\nv,"open\nw,"x, y"\nz,a,b\nlast,z')
    bad = []
    assert [row["url"] for row in values(tmp_path / "a.csv", on_bad_row=bad.append)] == ["u", "w", "last"]
    assert [str(error).split("line ")[1][0] for error in bad] == ["4", "6"]


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        values(tmp_path / "a.csv")


CELL = st.text('ab,;|"\t\n é', min_size=1).map(lambda text: f"<{text}>")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELL, CELL)), st.sampled_from(",;\t|"), st.sampled_from([1, 2]))
def test_what_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, separator, width):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [list(row[:width]) for row in rows]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([list(COLUMNS)[:width], *rows])
    assert [list(row.values())[:width] for row in values(path)] == rows
