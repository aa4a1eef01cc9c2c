"""The command and the app ask before they delete."""

import pytest
from typer.testing import CliRunner

from tests.stored import add_pages
from tests.web.visiting import client_for, notice, post, texts
from webmine import api
from webmine.cli.main import app


@pytest.fixture
def sizes(store):
    add_pages(
        store, "notes", dict.fromkeys(["https://a.test/1", "https://a.test/2", "https://b.test/"], "Text.")
    )
    return lambda: {one.name: one.pages for one in api.list_collections(store)}


@pytest.mark.parametrize(
    ("command", "left"), [("collection delete notes", {}), ("remove --site a.test", {"notes": 1})]
)
@pytest.mark.parametrize(("option", "answer"), [("", "y\n"), (" --yes", "")])
def test_the_command_needs_a_yes(sizes, command, left, option, answer):
    for refusal in ("", "n\n"):
        assert "add --yes" in str(CliRunner().invoke(app, command, refusal).exception)
    assert sizes() == {"notes": 3}
    assert CliRunner().invoke(app, command + option, answer).exit_code == 0
    assert sizes() == left


def test_the_app_removes_allows_renames_and_deletes(store, sizes):
    client = client_for(store)
    assert texts(client.get("/tidy/remove?site=a.test").text, "h1") == ["Remove 2 pages of a.test?"]
    assert texts(client.get("/tidy/delete").text, "h1") == ["Delete “notes”?"]
    assert sizes() == {"notes": 3}

    after = post(client, "/tidy/remove", site="a.test")
    assert (notice(after), texts(after.text, ".entry .address")) == (
        "Removed 2 pages.",
        ["a.test the whole site"],
    )
    assert texts(post(client, "/tidy/allow", name="a.test").text, ".entry") == []
    assert "Renamed" in notice(post(client, "/tidy/rename", name="a/b?"))
    assert sizes() == {"a/b?": 1}
    assert "Deleted" in notice(post(client, "/tidy/delete"))
    assert sizes() == {}


def test_removing_the_last_page_leads_home(store, sizes):
    assert notice(post(client_for(store), "/tidy/remove", site="test")) == "Removed 3 pages."
