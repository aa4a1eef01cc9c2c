import csv
from pathlib import PureWindowsPath

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.servers import page
from tests.stored import add_pages
from webmine import api
from webmine.features.transfer.originals import INDEX
from webmine.files.names import readable_name


def test_files_get_their_titles_and_overwrite_nothing(any_store, tmp_path):
    given, out = tmp_path / "given", tmp_path / "out"
    given.mkdir(), out.mkdir()
    for number, title in enumerate(["../Bees: a life", "BEES a life", "NUL"]):
        (given / f"{number}.html").write_text(page(title, f"Honey number{number} is sweet."))
    (out / "page NUL.html").write_text("mine")
    api.import_paths(any_store, "notes", [given])
    add_pages(any_store, "notes", {"row:1": "A row"})
    for _ in range(2):
        assert api.save_originals(any_store, "notes", out) == (3, 1)
    names = ["Bees a life.html", "BEES a life (2).html", "page NUL (2).html"]
    assert {path.name for path in out.iterdir()} == {*names, "page NUL.html", INDEX}
    assert (out / names[1]).read_bytes() == (given / "1.html").read_bytes()
    rows = list(csv.DictReader((out / INDEX).read_text("utf-8-sig").splitlines()))
    assert (rows[2]["file"], rows[2]["url"]) == (names[2], (given / "2.html").as_uri())
    api.save_set(any_store, "notes", "one", api.Criteria(query="number1"))
    assert api.save_originals(any_store, "notes", tmp_path / "set", "one") == (1, 0)


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("./\\ -con1:\u202e\n語", max_size=300))
def test_any_title_gives_one_plain_name(title):
    name = readable_name(title, "http://a.test/")
    assert name.isprintable() and len(name.encode()) <= 130 and name[0] not in ".- "
    assert PureWindowsPath(name).parts == (name,) and not PureWindowsPath(f"{name}.pdf").is_reserved()
