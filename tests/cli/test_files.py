import json

from tests.library.files.test_importing import PAGE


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
