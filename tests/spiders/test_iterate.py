from html import escape

from benchmarks.judgments import archive_files
from tests.datasets import dataset
from tests.pdfs import make_pdf
from tests.servers import Reply, page, redirect
from tests.spiders.helpers import article, outcomes, prose, stored

JUDGMENT = """PETITIONER:
ASHA TRADING CO.

Vs.

RESPONDENT:
STATE OF <NOWHERE>

DATE OF JUDGMENT03/02/1961

BENCH:
ROY, A.
BENCH:
ROY, A.

JUDGMENT:
The appellant was assessed to sales tax on goods that never entered the State. The appeal is allowed.
"""


def test_misses_are_told_from_documents(webmine, serve, store):
    def no_record(number):
        return page(
            "Archive", f"No record found for file {number}. Please check it and search again. " + prose(0, 30)
        )

    answers = {
        1: article(1),
        2: Reply(b""),
        3: redirect("/"),
        4: page("Error handling", "A server answers page not found when it lacks a file. " + prose(4)),
        5: article(1),
        6: Reply(status=500),
        7: redirect("/files/007.html"),
        8: page("Order", "Appeal 8 is dismissed."),
        9: page("Order", "Appeal 9 is dismissed."),
        10: page("Order", "Appeal 10 is dismissed."),
        **{number: no_record(number) for number in (11, 12, 13, 14)},
        **dict.fromkeys((15, 16, 17), page("Archiv", "Kein Eintrag vorhanden")),
    }
    routes = {f"/doc/{number:03d}": reply for number, reply in answers.items()}
    site = serve({**routes, "/": article("front"), "/files/007.html": article(7)})
    arguments = {"url": site.url + "/doc/{n:03d}", "last": 18, "cluster": "no"}

    webmine.crawl("iterate", **arguments)

    documents = [f"/doc/{number:03d}" for number in (1, 4, 5, 7, 8, 9, 10)]
    pages = stored(store, site)
    assert sorted(pages) == documents
    assert {path: row.duplicate_of for path, row in pages.items() if row.duplicate_of} == {
        "/doc/005": f"{site.url}/doc/001"
    }
    assert set(outcomes(store, site).values()) == {"ok", "missing", "HTTP 500"}

    site.log.clear()
    site.routes["/doc/006"] = article(6)
    webmine.crawl("iterate", **arguments)
    assert set(site.fetched()).isdisjoint(documents)
    assert sorted(stored(store, site)) == sorted([*documents, "/doc/006"])


def test_max_misses_ends_a_vast_range_and_next_goes_on(webmine, serve, store):
    site = serve({f"/{n}": f"<h1>Menu</h1><div id=t><b>Case</b><p>{prose(n)}</div>" for n in (2, 4, 10, 30)})
    arguments = {"url": site.url + "/{n}", "step": 2, "max_misses": 3, "css": "#t", "cluster": "no"}

    webmine.crawl("iterate", first=2, last=10_000_000, **arguments)
    assert sorted(int(path[1:]) for path in site.fetched()) == [2, 4, 6, 8, 10, 12, 14, 16]
    assert stored(store, site)["/2"].text.split() == ["Case", *prose(2).split()]

    site.log.clear()
    site.routes["/14"] = site.routes["/30"]
    webmine.crawl("iterate", first="next", **arguments)
    assert sorted(int(path[1:]) for path in site.fetched()) == [12, 14, 16, 18, 20]
    webmine.crawl("iterate", first="next", **arguments)  # nothing new is no failure
    assert sorted(stored(store, site)) == ["/10", "/14", "/2", "/4"]


def test_an_archive_with_nothing_in_it_is_a_failure(webmine, serve):
    failed = webmine.crawl("iterate", check=False, url=serve({}).url + "/{n}", last=3)
    assert failed.returncode == 1
    assert "No page could be read: 3 missing" in failed.stderr


def test_judis_reads_both_forms_and_keeps_scans(webmine, serve, store):
    form = "<html><form><input type=hidden name=__VIEWSTATE><textarea id='txtqrydsp'>{}</textarea></form>"
    scan = make_pdf([""])
    site = serve(
        {
            "/1": form.format(escape(JUDGMENT)),
            "/2": Reply(
                b"junk" + make_pdf([JUDGMENT.replace("1961", "1975")]), content_type="application/pdf"
            ),
            "/3": form.format(""),
            "/4": Reply(scan, content_type="application/pdf"),
        }
    )

    done = webmine.crawl("judis", url=site.url + "/{n}", last=4)

    rows = sorted(webmine.export("pages"), key=lambda row: row["url"])
    assert [row["published"] for row in rows] == ["1961-02-03", "1975-02-03"]
    for row in rows:
        assert row["fields"]["petitioner"] == "ASHA TRADING CO."
        assert row["fields"]["respondent"] == "STATE OF <NOWHERE>"
        assert len(row["fields"]["bench"]) == 1
        assert row["category"]
    assert outcomes(store, site) == {"/1": "ok", "/2": "ok", "/3": "missing", "/4": "scan without text"}
    assert (store.directory / "scans" / "judis" / "4.pdf").read_bytes() == scan
    assert "Scans without a text layer: 1" in done.stdout


def test_the_real_judgments_go_through(webmine, serve, store):
    """Every sixth, as pages/judgments/test_judgment.py reads them all."""
    files = [data for _, data in archive_files(dataset("judis/pdfs.tar.xz"))][::6]
    site = serve(lambda asked: None if asked.path == "/robots.txt" else numbered.get(asked.path, b""))
    numbered = {f"/{number + number // 5 + 1}.pdf": body for number, body in enumerate(files)}

    no_time_for_scans = {"WEBMINE_OCR_TIMEOUT": 0.001}  # reading them takes minutes
    webmine.crawl("judis", no_time_for_scans, url=site.url + "/{n}.pdf", last=50)

    rows = webmine.export("pages")
    headed = sum(bool(row["published"] and row["fields"].get("petitioner")) for row in rows)
    scans = list(outcomes(store, site).values()).count("scan without text")
    assert (len(rows), scans) == (35, 3) and headed >= 30
    assert len({row["category"] for row in rows}) >= 3
