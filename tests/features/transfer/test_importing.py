from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pdfs import make_pdf
from tests.stored import add_pages
from webmine.features.transfer.exporting import export_table
from webmine.features.transfer.importing import import_paths
from webmine.files.dates import DateOrder, read_date
from webmine.pages.document import Document
from webmine.store.database import Collection
from webmine.store.pages import stream_pages

PAGE = "<html><title>Heaps</title><body><p>A heap holds the objects of a running program.</p></body></html>"


def stored(store, *columns, collection="notes"):
    with store.read() as connection:
        return [row if len(columns) > 1 else row[0] for row in stream_pages(connection, collection, *columns)]


def import_csv(store, content, **options):
    path = store.directory.parent / "a.csv"
    path.write_text(content)
    return import_paths(Collection(store, "notes"), [path], **options)


def test_a_folder_with_a_bad_file(store, tmp_path):
    folder = tmp_path / "saved"
    (folder / "a_files").mkdir(parents=True)
    files = {
        "a.html": PAGE,
        "a_files/ad.html": PAGE,
        ".hidden": "x",
        "b.TXT": "Stacks\n\nLast in.",
        "c.png": "",
    }
    for name, content in {**files, "d.pdf": "%PDF-1.4\nbroken", "e.csv": "text\nQueues"}.items():
        (folder / name).write_text(content)
    for _ in range(2):
        imported = import_paths(Collection(store, "notes"), [folder, tmp_path / "absent.html"])
    assert stored(store, "title") == ["Heaps", "Stacks", ""]
    assert stored(store, "url")[0] == (folder / "a.html").as_uri()
    assert imported.pages == 3
    assert "d.pdf" in imported.notes[0] and "1 .png" in imported.notes[1]
    assert "absent.html" in imported.errors[0]


def test_a_judgment_gets_its_fields(store, tmp_path):
    header = (
        "PETITIONER:\nRAM\nVs.\nRESPONDENT:\nSTATE\nDATE OF JUDGMENT: 01/02/1999\nJUDGMENT:\nAppeal allowed."
    )
    (tmp_path / "1.pdf").write_bytes(make_pdf([header]))
    import_paths(Collection(store, "notes"), [tmp_path / "1.pdf"])
    [(published, fields)] = stored(store, "published", "fields")
    assert (published, fields["petitioner"].upper()) == (date(1999, 2, 1), "RAM")


def test_rows_without_a_url_stay_apart_and_are_not_doubled(any_store):
    import_csv(any_store, "text,label\none,a\ntwo,b\none,c\n")
    import_csv(any_store, "text,label\nnew\x00,d\ntwo,B\none,a\none,c\n")
    assert stored(any_store, "text", "label") == [("one", "a"), ("two", "B"), ("one", "c"), ("new", "d")]


def test_bad_rows_are_reported_and_the_rest_kept(store):
    imported = import_csv(store, 'url,text,date\nu,old,\nv,,\nu,new,soon\nw,a,b,c\nx,kept,\ny,"open\n')
    assert stored(store, "url", "text") == [("u", "new"), ("x", "kept")]
    assert [note.split("line ")[1][0] for note in imported.notes + imported.errors] == list("34457")


@pytest.mark.parametrize(
    ("other", "order", "day"),
    [
        ("31/01/2024", None, date(2024, 2, 1)),
        ("01/31/2024", None, date(2024, 1, 2)),
        ("2024-01-31", DateOrder.MONTH_FIRST, date(2024, 1, 2)),
        ("2024-01-31", None, None),
    ],
)
def test_the_order_of_a_date_is_never_guessed(any_store, other, order, day):
    imported = import_csv(any_store, f"text,published\na,01/02/2024\nb,{other}\n", date_order=order)
    assert stored(any_store, "published") == [day, date(2024, 1, 31)]
    assert ["--date-order" in error for error in imported.errors] == ([] if day else [True])


@pytest.mark.parametrize(
    "text",
    [
        *[
            "2024-03-15",
            "2024/3/15 10:00",
            "20240315",
            "2024-03-15T23:30:00-08:00",
            "15.03.2024",
            "3/15/24 9:00 AM",
        ],
        *["15-Mar-24", "March 15th, 2024", "Fri, 15 Mar 2024 10:00:00 EST", "15. März 2024", "2024年3月15日"],
        *["45366", "1710500000", "1710500000000"],
    ],
)
def test_spellings_of_a_date(text):
    assert read_date(text).in_order(None) == date(2024, 3, 15)


def test_old_partial_and_false_dates():
    assert read_date("4 July 1776").in_order(None) == date(1776, 7, 4)
    assert read_date("2024/03/04").in_order(None) == date(2024, 3, 4)
    assert read_date("March 2024") == read_date("2024-03") == (date(2024, 3, 1), date(2024, 3, 1), True)
    for text in ("7", "99", "March", "March 15", "31/02/2024", "2024-13-01", "10:30", "soon"):
        assert read_date(text) == (None, None, False), text


@settings(derandomize=True, deadline=None)
@given(
    st.dates(date(1000, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d %B %Y", "%b %d, %Y", "%Y/%m/%d"])
)
def test_any_date_is_read_back(day, spelling):
    assert read_date(day.strftime(spelling)).in_order(DateOrder.DAY_FIRST) == day


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_an_export_can_be_imported(store, tmp_path, suffix):
    fields = {"bench": ["A, B", "Ç"], "price": 1.5, "date": "=soon", "field": {"a": None}}
    page = Document('- one, "two";\n_x0041_ é', "=A1", date(2024, 2, 1), fields=fields)
    add_pages(store, "notes", {"http://a.test": page})
    export_table(Collection(store, "notes"), "pages", tmp_path / f"a{suffix}")
    assert import_paths(Collection(store, "copy"), [tmp_path / f"a{suffix}"]).errors == []
    columns = "url", "title", "published", "text", "fields"
    assert stored(store, *columns, collection="copy") == stored(store, *columns)


def test_a_text_that_comes_twice_is_kept_and_marked(store):
    imported = import_csv(store, "url,text\na,Heaps grow.\nb,Stacks shrink.\nc,Heaps grow.\n")
    assert stored(store, "duplicate_of") == [None, None, "a"]
    assert imported.notes == ["Pages marked as copies of others: 1"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_text_file_keeps_its_accents(store, tmp_path, encoding):
    (tmp_path / "a.txt").write_text("Café “Größe”", encoding=encoding)
    import_paths(Collection(store, "notes"), [tmp_path / "a.txt"])
    assert stored(store, "text") == ["Café “Größe”"]


def test_keep_all_takes_the_menus_too(store, tmp_path):
    (tmp_path / "a.html").write_text(PAGE.replace("<p>", "<nav><a href='/'>Home</a></nav><p>"))
    for keep in ("main", "all"):
        import_paths(Collection(store, keep), [tmp_path / "a.html"], keep=keep)
        assert ("Home" in stored(store, "text", collection=keep)[0]) == (keep == "all")


def test_a_saved_consent_wall_is_named_and_not_stored(store, tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    (tmp_path / "b.html").write_text("<p>We and our partners use cookies to count visits.<button>Accept")
    imported = import_paths(Collection(store, "notes"), [tmp_path / "a.html", tmp_path / "b.html"])
    assert stored(store, "title") == ["Heaps"]
    assert "consent wall" in repr(imported)
