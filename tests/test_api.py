import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.stored import add_pages
from webmine import api
from webmine.pages.document import Document

FUNCTIONS = [name for name in api.__all__ if inspect.isfunction(getattr(api, name))]


@pytest.fixture
def notes(store):
    add_pages(store, "notes", {"http://a.test/": Document("Bees make honey.")})
    return store


@pytest.mark.parametrize("name", [*FUNCTIONS, "Criteria", "Profile", "Recipe", "Store"])
def test_every_argument_refuses_a_value_of_no_use(name):
    signature = inspect.signature(getattr(api, name))
    for parameter in (one for one in signature.parameters.values() if one.kind is not one.VAR_KEYWORD):
        check = api._checked(_taking(parameter))
        with pytest.raises(api.InputError, match=f"{parameter.name} must be"):
            check(**{parameter.name: object()})


def _taking(parameter):
    def function(**given):
        return given

    function.__signature__ = inspect.Signature([parameter])
    return function


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda s: api.import_paths(s, "c", "a.txt"),
            r"paths must be a valid list, not 'a.txt'. .* write \['a.txt'\]",
        ),
        (lambda s: api.import_paths(s, "c", Path("a.txt")), "paths must be a valid list"),
        (lambda s: api.import_paths(s, "c", [], "ymd"), "date_order must be 'dmy' or 'mdy', not 'ymd'"),
        (lambda s: api.import_paths(s, "c", [""]), r"paths\[0\] must be a path, not ''"),
        (lambda s: api.find(s, "notes", api.Criteria(), offset=-1), "offset cannot be negative"),
        (lambda s: api.move_pages(s, "notes", "http://a.test/", "Bees"), "urls must be a valid list"),
        (lambda s: api.find(s, "notes", "honey"), "criteria must be an instance of Criteria, not 'honey'"),
        (
            lambda s: api.find(s, "notes", api.Criteria(), limit="3"),
            "find: limit must be a valid integer, not '3'",
        ),
        (lambda s: api.find("folder", "notes", api.Criteria()), "store must be an instance of Store"),
        (lambda s: api.find(s, "ntoes", api.Criteria()), "no collection 'ntoes'. The store has: notes"),
        (lambda s: api.export_table(s, "ntoes", "pages", s.directory / "a.csv"), "no collection"),
        (lambda s: api.load_taxonomy(s, "ntoes"), "no collection"),
        (lambda s: api.Profile(unlike="casino"), "unlike must be a valid list"),
        (lambda s: api.Recipe(stop_words="the"), "stop_words must be a valid list"),
        (lambda s: api.Criteria(fields=("bench", "Ray")), r"fields\[0\] must be a valid tuple, not 'bench'"),
    ],
)
def test_a_wrong_argument_is_named(notes, call, message):
    with pytest.raises(api.InputError, match=message):
        call(notes)


def test_values_that_only_look_different_are_taken(notes, tmp_path):
    (tmp_path / "a.csv").write_text("text,date\nWasps,01/02/2024")
    assert api.import_paths(notes, "new", tmp_path.glob("*.csv"), "dmy").errors == []
    assert api.find(notes, "new", api.Criteria(query=None, since="2024-02"), limit=np.int64(1)).total == 1
    assert api.write_report(notes, "notes", str(tmp_path / "r.html")) == tmp_path / "r.html"
    assert api.Profile(unlike=["casino"], strict=1) == api.Profile(unlike=("casino",), strict=True)
    assert pickle.loads(pickle.dumps(api.read_page)) is api.read_page
    assert api.read_page(memoryview(b"<p>Bees make honey.</p>")).text == "Bees make honey."
    assert api.Criteria(only=np.array(["copies"])) == api.Criteria(only={"copies"})
    assert api.Recipe(k=np.int8(2)).k == 2
