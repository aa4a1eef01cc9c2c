"""A teacher's way from a pasted syllabus to a handout."""

from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from tests.features.jobs.running import finish
from tests.searches import article
from tests.stored import add_pages
from tests.web.visiting import FROM_OUR_PAGE, client_for, notice, post, texts
from webmine.cli.main import app
from webmine.features.transfer.exporting import export_table
from webmine.store.database import Collection

SYLLABUS = "Unit 1: Storage (4 hours)\n1.1 Memory\n1.2 Quasars\nUnit 2: Work\n2.1 Threads\nTotal 9"


def test_a_syllabus_is_searched_corrected_and_handed_out(store, tmp_path, held_jobs):
    subjects = ("memory", "memory", "threads")
    add_pages(store, "notes", {f"http://a.test/{n}": article(n, one) for n, one in enumerate(subjects)})
    client = client_for(store)
    form = {"syllabus": SYLLABUS, "engine": "local:notes", "collection": "course", "results": "4"}
    progress = client.post("/search", data=form, headers=FROM_OUR_PAGE).location
    assert "Unit 1: Storage — Memory; Quasars" in client.get(progress).text
    finish(client.application)

    client.get(progress)  # as the page's script does, before it loads the page anew
    lists = client.get(progress, follow_redirects=True)
    assert notice(lists).count("The search has finished") == 1 and "“Total 9” (a total)" in notice(lists)
    assert texts(lists.text, ".unit h2, .keyword .title") == [
        *("Unit 1: Storage", "Memory", "Quasars", "Unit 2: Work", "Threads")
    ]
    export_table(Collection(store, "course"), "results", tmp_path / "a.csv")
    assert "Unit 2: Work" in (tmp_path / "a.csv").read_text()

    page = {"keyword": "Memory", "url": "http://a.test/1"}
    assert "your choice" in post(client, "/reading/tier?collection=course", **page, to="high").text
    with client.get("/handout.md?collection=course") as handout:
        assert page["url"] in handout.text and "### Quasars\n\n*No good page" in handout.text

    again = LexborHTMLParser(client.get("/?into=course&keyword=Memory").text)
    assert again.css_first("[name=engine] [selected]").attrs["value"] == "local:notes"
    assert again.css_first("[name=results]").attrs["value"] == "4"

    for words in (
        ["tier", page["url"], "--keyword", "memory", "--to", "hidden"],
        ["keyword", "remove", "Quasars"],
        ["handout", "-o", str(tmp_path / "a.md")],
    ):
        assert CliRunner().invoke(app, [*words, "-c", "course"]).exit_code == 0
    written = (tmp_path / "a.md").read_text()
    assert "Threads" in written and "Quasars" not in written and page["url"] not in written


def test_a_refused_syllabus_stays_in_its_form(store):
    typed = "Cells\tMitosis\nCells\t<b>Osmosis</b>"
    refused = post(client_for(store), "/search", syllabus=typed, collection="biology")
    assert "several columns" in notice(refused) and str(store.directory) not in refused.text
    form = LexborHTMLParser(refused.text)
    assert form.css_first("textarea").text() == typed
    assert form.css_first("[name=collection]").attrs["value"] == "biology"
