import json

import pytest
from typer.testing import CliRunner

from tests.commands import PROJECT
from tests.pages.filter.pages import PARAGRAPHS, lesson, text_of
from tests.servers import Reply, redirect
from tests.stored import add_pages
from webmine.cli.main import app
from webmine.errors import InputError
from webmine.pages.document import Document


def run(*words):
    return (
        CliRunner().invoke(app, list(map(str, words)), env={"COLUMNS": "200"}, catch_exceptions=False).stdout
    )


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "lesson.html").write_text(lesson())
    return tmp_path / "lesson.html"


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "profile.txt").write_text("like: basalt\nunlike: casino\nplaceholder: Not for class")
    return tmp_path / "profile.txt"


def test_a_file_needs_no_store(saved, tmp_path):
    page = run("filter", saved, "--unlike", "poker, casino", "--base", "http://school.test/a/")
    assert text_of(page).endswith(f"{PARAGRAPHS[-1]}\nsegment blocked")
    assert 'href="http://school.test/"' in page
    assert not (tmp_path / "data").exists()


def test_options_add_to_a_profile_file(saved, profile):
    assert "Not for class" in run("filter", saved, "--profile", profile)
    assert "casinos" in run("filter", saved, "--profile", profile, "--like", "spins")
    assert "casinos" not in run("filter", saved, "--profile", profile, "--like", "spins", "--strict")


def test_explain():
    page, profile = (PROJECT / "docs" / "examples" / name for name in ("volcanoes.html", "year7.txt"))
    lines = [
        " ".join(line.split()) for line in run("filter", page, "--profile", profile, "--explain").split("\n")
    ]
    assert any(" blocked -1 -1 0 -2 -casino, -poker Feeling lucky?" in line for line in lines)
    assert lines[-2].startswith("Blocked 1 of ")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["page.html"], "Say what to filter by"),
        (["school.test/page", "--unlike", "casino"], "needs its https://"),
        (["page.html", "--profile", "absent.txt"], "absent.txt cannot be read"),
    ],
)
def test_mistakes(words, message):
    with pytest.raises(InputError, match=message):
        run("filter", *words)


def test_stored_pages(store, saved, profile):
    run("import", saved, "-c", "earth")
    add_pages(store, "earth", {"note": "Basalt is dark.\nA casino is not.\nAsh is grey."})
    saved.unlink()
    assert text_of(run("filter", "lesson.html", "-c", "earth", "--profile", profile)).endswith(
        "Not for class"
    )
    note = run("filter", "note", "-c", "earth", "--unlike", "casino")
    assert text_of(note) == "Basalt is dark.\nsegment blocked\nAsh is grey."
    assert len(json.loads(run("recommend", "--profile", profile, "--json"))["pages"]) == 2
    with pytest.raises(InputError, match="has no page absent"):
        run("filter", "absent", "-c", "earth", "--unlike", "casino")


def test_an_address_is_fetched_politely_and_nothing_is_kept(webmine, serve):
    server = serve({"/old": redirect("/earth/new"), "/earth/new": lesson('<a href="next">Next</a>')})
    page = webmine.run("filter", f"{server.url}/old", "--unlike", "casino").stdout
    assert f'href="{server.url}/earth/next"' in page
    assert [asked.path for asked in server.log] == ["/robots.txt", "/old", "/earth/new"]
    assert all(asked.headers["User-Agent"].startswith("webmine/") for asked in server.log)
    assert not webmine.directory.exists()


@pytest.mark.parametrize(("path", "cause"), [("/closed", "robots.txt"), ("/away", "private address")])
def test_what_a_crawl_may_not_fetch_is_refused(webmine, serve, path, cause):
    other = serve({"/": lesson()}, host="127.0.0.2")
    rules = Reply("User-agent: *\nDisallow: /closed", content_type="text/plain")
    server = serve({"/robots.txt": rules, "/closed": lesson(), "/away": redirect(other.url)})
    result = webmine.run("filter", server.url + path, "--unlike", "casino", check=False)
    assert (result.returncode, result.stdout, other.log) == (1, "", [])
    assert cause in result.stderr
    assert "/closed" not in server.fetched()


def test_blocked_text_reaches_neither_the_store_nor_densities(webmine, serve, store, profile):
    tainted = lesson(paragraphs=[*PARAGRAPHS, "Magma, magma, magma casino."], menu='<a href="/bets">More</a>')
    server = serve(
        {"/": tainted, "/bets": lesson(paragraphs=[f"{text} Casino." for text in PARAGRAPHS[2:] * 2])}
    )
    add_pages(store, "site", {f"{server.url}/bets": "A casino, stored without a profile."})
    assert "blocked by profile" in webmine.crawl("site", url=server.url, profile=profile, cluster="no").stdout
    (page,) = webmine.export("pages", "site")
    assert page["text"].endswith(PARAGRAPHS[-1])

    add_pages(store, "notes", {"note": Document("Magma rises.\nMagma casino, magma.\nIt cools.", "Notes")})
    webmine.crawl("search", keyword="magma", source="notes", profile=profile, cluster="no")
    (result,) = webmine.export("results", "search")
    assert (result["title"], result["keyword_count"], result["word_count"]) == ("Notes", 1, 4)
    assert "casino" not in json.dumps(result).lower()
