"""What a teacher sees of a syllabus that the engine did not answer in full."""

import io
import json
import re

import docx
import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from tests.features.jobs.running import ended, start
from tests.searches import add_search, article
from tests.servers import Reply, Server
from tests.web.visiting import client_for, notice, post, texts
from webmine import api
from webmine.cli.main import app
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.store.database import Collection

SYLLABUS = "Unit 1: Storage\nMemory\nDNA Repair\nUnit 2: Work\nThreads"


def search(client, **form):
    """Start a search, and return its page once it has ended."""
    return ended(client, start(client, "/search", **form))


def back_to_the_form(client, failed):
    [back] = (a for a in LexborHTMLParser(failed.text).css("a") if a.text() == "Back to the form")
    return LexborHTMLParser(client.get(back.attrs["href"]).text).css_first("form.starter")


def test_an_engine_that_fails_halfway_loses_no_topic(any_store, serve, monkeypatch, held_jobs):
    nothing = Reply(json.dumps({"results": []}), content_type="application/json")
    engine = serve({"/search": lambda asked: nothing if asked.query["q"] == "Memory" else Reply(status=404)})
    monkeypatch.setenv("WEBMINE_SEARXNG_URL", engine.url)
    client = client_for(any_store)

    failed = search(client, syllabus=SYLLABUS, collection="course", engine="searxng", results="4")

    assert "choose another engine" in notice(failed)
    form = back_to_the_form(client, failed)
    assert form.css_first("details[open] textarea").text() == SYLLABUS
    assert [form.css_first(f"[name={name}]").attrs["value"] for name in ("collection", "results")] == [
        "course",
        "4",
    ]
    assert form.css_first("[selected]").text() == "searxng"

    rows = api.read_table(any_store, "course", "results")[["unit", "keyword", "outcome"]]
    assert rows.values.tolist() == [
        ["Unit 1: Storage", "Memory", "no results"],
        ["Unit 1: Storage", "DNA Repair", "not searched"],
        ["Unit 2: Work", "Threads", "not searched"],
    ]
    for extension in ("html", "md", "docx", "bib", "ris"):
        with client.get(f"/handout.{extension}") as file:
            is_word = extension == "docx"
            said = (
                str([p.text for p in docx.Document(io.BytesIO(file.data)).paragraphs])
                if is_word
                else file.text
            )
        assert "DNA Repair" in said and "Threads" in said and "not been searched" in said, extension

    lists = client.get("/reading").text
    assert texts(lists, "#unsearched strong") == ["DNA Repair", "Threads"]
    for keyword in ("DNA Repair", "Threads"):
        lists = post(client, "/reading/remove", keyword=keyword).text
    assert texts(lists, ".notice.warning") == []


def test_a_syllabus_file_need_not_be_chosen_again(store, serve, monkeypatch, held_jobs):
    monkeypatch.setenv("WEBMINE_SEARXNG_URL", serve({}).url)
    client = client_for(store)
    form = back_to_the_form(client, search(client, file=(io.BytesIO(SYLLABUS.encode()), "course.txt")))

    again = form.css_first("[name=reuse][checked]")
    assert "course.txt" in again.parent.text()
    assert "Memory; DNA Repair" in search(client, reuse=again.attrs["value"]).text


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(status=401), Reply("Another layout"), None])
def test_a_browser_is_told_what_to_try(store, serve, monkeypatch, held_jobs, reply):
    with Server({"/search": reply}) as stopped:
        monkeypatch.setenv("WEBMINE_SEARXNG_URL", serve({"/search": reply}).url if reply else stopped.url)

    failed = search(client_for(store), keyword="memory", engine="searxng")

    for shown in (notice(failed), *texts(client_for(store).get("/runs").text, "#runs .error")):
        assert "searxng (127.0.0.1" in shown and "choose another engine" in shown.lower()
        assert not re.search(r"engine_url|settings\.yml", shown)
    assert re.search(r"engine_url|settings\.yml", api.read_table(store, "search", "runs").error[0])


def test_a_warning_lasts_as_long_as_its_cause(store):
    for number, keyword in enumerate(("quasars", "pulsars", "memory")):
        add_search(store, keyword, {f"http://a.test/{number}": article(number)})
        assign_tiers(Collection(store, "search"), keys={keyword})
    client = client_for(store)

    def warned():
        return " ".join(texts(client.get("/reading").text, ".notice.warning"))

    assert '"quasars", "pulsars"' in warned()
    post(client, "/reading/remove", keyword="quasars")
    assert "quasars" not in warned() and "pulsars" in warned()
    post(client, "/reading/tier", keyword="pulsars", url="http://a.test/1", to="high")
    assert warned() == ""


@pytest.mark.parametrize(
    ("typed", "topics"),
    [
        ("mitosis, osmosis", 2),
        ("mitosis,osmosis,root hairs,\n", 3),
        ("Topics: mitosis, osmosis, and roots.", 3),
        ("Unit 1: Cells\nmitosis, osmosis, roots", 3),
        ("acids, bases and salts; metals", 2),
        ("光合作用，细胞分裂、遗传", 3),
        ("numbers to 1,000, fractions", 2),
        ("Heart attack (infarction, MI), stroke", 2),
        ("Heart attack (infarction, MI)", 1),
        ("Sorting: quick, merge", 1),
        ("Paris, Texas\nRome, Georgia", 2),
        ('keyword,note\n"Paris, Texas",a film', 1),
    ],
)
def test_a_syllabus_on_one_line(tmp_path, typed, topics):
    (tmp_path / "a.txt").write_text(typed, encoding="utf-8")
    assert f"{topics} topic" in CliRunner().invoke(app, ["keyword", "check", str(tmp_path / "a.txt")]).output
