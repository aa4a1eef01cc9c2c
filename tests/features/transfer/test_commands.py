import json

from tests.features.transfer.test_importing import PAGE
from tests.pages.office.test_word import TIDES
from tests.servers import Reply
from tests.servers import page as html_page


def test_import_export_and_recommend(webmine, tmp_path):
    (tmp_path / "a.csv").write_text(
        "url,title,text\nhttp://a.test/,[bold]Heaps\x1b[2J,A heap holds objects.\n"
    )
    partly = webmine.run("import", tmp_path / "a.csv", tmp_path / "absent.csv", "-c", "notes", check=False)
    assert (partly.returncode, partly.stdout.strip()) == (1, "Imported 1 page into 'notes'.")
    assert "absent.csv" in partly.stderr
    assert [page["word_count"] for page in webmine.export("pages")] == [4]
    shown = webmine.run("recommend", "heap", "objects").stdout
    assert "[bold]Heaps" in shown and "\x1b" not in shown


def test_extract_gives_a_line_for_every_file_and_makes_no_store(webmine, tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    given = f"{tmp_path}/./a.html"
    done = webmine.run(
        "extract", "absent.html", given, "--json", "--records", tmp_path / "r.csv", check=False
    )
    absent, page = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, absent["text"], absent["error"]) == (
        1,
        "",
        "unreadable: No such file or directory",
    )
    assert (page["source"], page["title"], page["records"]) == (given, "Heaps", [])
    assert page["segments"][0]["text"] == page["text"] == "A heap holds the objects of a running program."
    assert (tmp_path / "r.csv").read_text().startswith("url,region")
    assert not webmine.directory.exists()


def test_extract_fetches_addresses_as_a_crawl_does(webmine, serve):
    routes = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
        "/a": html_page("Bees", "Bees make honey from the nectar of flowers.", ["/b"]),
        "/a.docx": Reply(TIDES, content_type="application/octet-stream"),
    }
    site = serve(routes)
    urls = [site.url + path for path in ("/a", "/a.docx", "/private", "/gone")]
    done = webmine.run("extract", *urls, "ftp://a.test/", "--json", "--keep", "all", check=False)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["title"] for row in rows[:2]] == ["Bees", "Tide mills"] and rows[0]["text"].endswith("more")
    assert [row["error"].partition(":")[0] for row in rows[2:]] == ["robots", "HTTP 404", "bad address"]
    assert done.returncode == 1 and not webmine.directory.exists()
    assert {asked.path for asked in site.log} == {*routes, "/gone"}


def test_extract_warns_of_a_page_that_stands_in_for_another(webmine, tmp_path):
    (tmp_path / "a.html").write_text("<p>We and our partners use cookies to count visits.<button>Accept")
    done = webmine.run("extract", tmp_path / "a.html")
    assert "consent wall" in done.stderr and "our partners" in done.stdout
