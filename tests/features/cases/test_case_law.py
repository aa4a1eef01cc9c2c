"""Who cites whom, judges and sections, from imported files to every place that shows them."""

import json
import lzma
import shutil
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tests.commands import PROJECT
from tests.features.housekeeping.test_rereading import reread
from tests.pdfs import draw_pdf, make_pdf, scanned
from tests.stored import add_pages
from tests.web.visiting import client_for, texts
from webmine import api
from webmine.cli.main import app
from webmine.features.cases import linking
from webmine.features.cases.law import case_law
from webmine.features.categories import attribute_values
from webmine.features.report.report import render_report
from webmine.pages.document import Document
from webmine.pages.judgments.judgment import read_judgment
from webmine.store.database import Collection
from webmine.store.pages import delete_pages

FOLLOWING = "We follow Ram v. State, A.I.R. 1973 S.C. 2226 : (1973) 2 SCC 7, on this point."


def judgment(petitioner, year, bench, text, citation=""):
    return (
        f"PETITIONER:\n{petitioner}\nVs.\nRESPONDENT:\nSTATE\nDATE OF JUDGMENT: 01/02/{year}\n"
        f"BENCH:\n{bench}\nCITATION:\n{citation}\nJUDGMENT:\n{text}"
    )


FILES = {
    "ram": judgment("RAM", 1973, "RAMASWAMI, V.", "Guilty under s. 302 IPC.", "1973 AIR 2226"),
    "sita": judgment(
        "SITA", 1985, "RAMASWAMY, K.", f"{FOLLOWING} See Lost v. Case [1954] S.C.R. 1144.", "1985 SCC (3) 85"
    ),
    "hari": judgment(
        "M/S HARI & ORS.", 1996, "K.RAMASWAMY", "Section 302 of the Indian Penal Code: see (1985) 3 SCC 85."
    ),
    "gita": judgment(
        "GITA",
        1997,
        "K.S. RAMASWAMY & K. RAMASWAMI",
        "Art. 21. See Hari v. State (1996) 4 SCC 9; 1954 SCR 1144.",
    ),
    "lata": judgment("LATA", 1998, "K. RAMASWAMY", "Under Art. 21A, Hari v. State (2009) 1 SCC 1 is wrong."),
}


def name_of(url):
    return url and url.rpartition("/")[2].removesuffix(".txt")


def exported(store, table, folder, collection="c"):
    api.export_table(store, collection, table, folder / "rows.jsonl")
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def links(store, folder, collection="c"):
    rows = exported(store, "citations", folder, collection)
    return {(name_of(row["url"]), row["citation"]): name_of(row["cited_url"]) for row in rows}


def fill(store, folder):
    for name, text in FILES.items():
        (folder / f"{name}.txt").write_text(text)
    for names in (["ram", "sita"], ["hari", "gita", "lata"]):  # the second import links to the first
        api.import_paths(store, "c", [folder / f"{name}.txt" for name in names])
    return store


@pytest.fixture
def law(store, tmp_path):
    return fill(store, tmp_path)


def test_citations_lead_to_stored_judgments(any_store, tmp_path):
    assert links(fill(any_store, tmp_path), tmp_path) == {
        ("sita", "AIR 1973 SC 2226"): "ram",
        ("sita", "(1973) 2 SCC 7"): "ram",  # by the citation beside it
        ("sita", "[1954] SCR 1144"): None,
        ("hari", "(1985) 3 SCC 85"): "sita",
        ("gita", "(1996) 4 SCC 9"): "hari",  # by the parties and the year
        ("gita", "[1954] SCR 1144"): None,
        ("lata", "(2009) 1 SCC 1"): None,
    }
    law = case_law(Collection(any_store, "c"))
    assert [(name_of(case.url), case.cited_by) for case in law.leading] == [
        ("ram", 1),
        ("sita", 1),
        ("hari", 1),
    ]
    assert law.missing[0] == (["[1954] SCR 1144"], "Lost v. Case", 2)
    assert law.judges == [("K. Ramaswamy", 4), ("V. Ramaswami", 1), ("K.S. Ramaswamy", 1)]


def test_links_follow_pages_that_come_and_go_without_a_closing_analysis(law, tmp_path):
    lost = read_judgment(Document(judgment("LOST", 1954, "DAS, S.K.", "Allowed.", "1954 SCR 1144")))
    ids = add_pages(law, "c", {"x/lost": lost})
    assert links(law, tmp_path)["gita", "[1954] SCR 1144"] == "lost"
    with law.write() as connection:
        delete_pages(connection, list(ids.values()))
    assert links(law, tmp_path)["gita", "[1954] SCR 1144"] is None


def test_filters(law):
    for field, typed, names in [
        ("judges", "K. Ramaswamy", "gita hari lata sita"),
        ("judges", "RAMASWAMY, K.S.", "gita"),
        ("judges", "ramaswami", "ram"),
        ("judges", "Justice Ramaswami", "ram"),
        ("bench", "Ramaswami, V., J.", "ram"),
        ("sections", "s. 302", "hari ram"),
        ("sections", "s. 302 IPC", "hari ram"),
        ("sections", "302 ipc", "hari ram"),
        ("sections", "art. 21", "gita"),
        ("sections", "constitution", "gita lata"),
    ]:
        assert sorted(found(law, fields=[(field, typed)])) == names.split(), typed


def found(store, query="", **criteria):
    return [name_of(match.url) for match in api.find(store, "c", api.Criteria(query, **criteria)).matches]


def add(store, folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    api.import_paths(store, "c", [folder / f"{name}.txt" for name in texts])


def test_a_citation_finds_its_judgment_and_then_those_that_cite_it(any_store, tmp_path):
    law = fill(any_store, tmp_path)
    add(law, tmp_path, loose="The air of 1973 at SC 2226.")
    for typed in ("AIR 1973 SC 2226", "a.i.r. 1973 s.c. 2226", "1973 (2) SCC 7"):
        assert found(law, typed) == ["ram", "sita"]
    assert found(law, "(1996) 4 SCC 9") == ["hari", "gita"]
    assert found(law, "AIR 1973 SC 2226", since="1980") == ["sita"]
    lost = api.find(law, "c", api.Criteria("(1954) 1 S.C.R. 1144"))
    assert (lost.total, lost.notes) == (
        2,
        ["No stored judgment is known to be [1954] SCR 1144. These cite it."],
    )
    assert sorted(found(law, "Hon'ble Mr. Justice K.S. Ramaswamy")) == ["gita"]
    assert found(law, "Ramaswami, J.")[0] == "ram"


def test_a_case_that_is_only_named_leads_to_an_earlier_judgment(law, tmp_path):
    text = "We follow Gita v. State and Lata v. State, and also Lost v. Case. So says Mira v. Bai."
    add(law, tmp_path, new=judgment("NEW", 1997, "DAS, S.K.", text))
    rows = [row for row in exported(law, "citations", tmp_path) if name_of(row["url"]) == "new"]
    assert [(name_of(row["cited_url"]), row["main_citation"]) for row in rows] == [
        ("gita", "Gita v. State"),
        (None, "Lata v. State"),
        (None, "[1954] SCR 1144"),
        (None, "Mira v. Bai"),
    ]
    assert found(law, cites="Mira v. Bai") == ["new"]
    assert "Mira v. Bai" in texts(client_for(law).get("/cases").text, "#missing td")


def test_how_it_ended_is_shown_filtered_and_followed(store, tmp_path):
    endings = {
        "won": "The appeal is allowed.",
        "half": "We allow the appeal in part.",
        "open": "List it in May.",
    }
    add(
        store,
        tmp_path,
        **{name: judgment(name, 1990, "DAS, S.K.", f"Tea. {end}") for name, end in endings.items()},
    )
    assert found(store, fields=[("disposition", "Allowed")]) == ["won"]
    shown = " ".join(CliRunner().invoke(app, ["find", "tea"]).output.split())
    assert "Outcome: partly allowed. We allow the appeal in part." in shown
    assert "not clear. It closes: Tea. List it in May." in shown
    client = client_for(store)
    assert "allowed The appeal is allowed." in texts(client.get("/explore?q=tea").text, ".ending")
    assert texts(client.get("/trends?field=disposition").text, ".series h3") == ["allowed", "partly allowed"]
    assert "partly allowed (1)" in CliRunner().invoke(app, ["trends", "--field", "disposition"]).output


def test_an_overruled_judgment_bears_a_warning(any_store, tmp_path):
    law = fill(any_store, tmp_path)
    add(
        law,
        tmp_path,
        ram=FILES["ram"].replace("JUDGMENT:\nG", "CITATOR INFO :\nO 1990 SC 415 (7)\nJUDGMENT:\nG"),
    )
    [match] = api.find(law, "c", api.Criteria("guilty")).matches
    assert match.judgment.overruled_by == ["AIR 1990 SC 415"]
    client = client_for(law)
    for address in ("/explore?q=guilty", f"/page?id={match.page_id}"):
        assert "overruled by AIR 1990 SC 415" in texts(client.get(address).text, ".overruled")[0]
    assert texts(client.get("/cases").text, "#leading td")[0] == "RAM v. STATE [overruled]"
    assert "RAM v. STATE" in [row["title"] for row in exported(law, "pages", tmp_path)]


def test_copies_of_a_judgment_are_listed_once(any_store, tmp_path):
    text = "Tea " + " ".join(f"word{n}" for n in range(80))
    report = f"{text} and the {' '.join(f'note{n}' for n in range(40))}"
    files = {
        "one": judgment("RAM", 1990, "DAS, S.K.", text),
        "same": judgment("HARI", 1990, "DAS, S.K.", text),
        "report": judgment("RAM & ORS.", 1990, "DAS, S.K.", report),
        "order": judgment("RAM", 1990, "DAS, S.K.", "Tea is another matter between them."),
        "form": judgment("GITA", 1990, "DAS, S.K.", f"{text} Gita"),
    }
    add(any_store, tmp_path, **files)
    result = api.find(any_store, "c", api.Criteria("tea"), order="oldest")
    assert {
        name_of(one.url): [name_of(copy.url) for copy in one.judgment.copies] for one in result.matches
    } == {
        "one": ["same", "report"],
        "order": [],
        "form": [],
    }
    assert (result.total, result.notes) == (3, ["Each judgment is listed once; 2 copies are not counted."])
    assert len(found(any_store, ask="tea", weak=True)) == 3
    assert (found(any_store, "note7"), len(found(any_store))) == (["report"], 5)


def test_a_bench_is_counted_by_its_merged_names_also_after_rereading(law):
    reread(law)
    with law.read() as connection:
        values = attribute_values(connection, "c", "bench")
    assert sum("K. Ramaswamy" in judges for judges in values.values()) == 4


def test_the_app_the_report_and_the_command_show_who_cites_whom(law):
    client = client_for(law)
    page = client.get("/page?id=2").text
    assert texts(page, "#cites a.title") == ["RAM v. STATE"]
    assert texts(page, "#cites p")[0] == FOLLOWING
    assert texts(page, "#cited-by a.title") == ["M/S HARI & ORS. v. STATE"]
    for html in (client.get("/cases").text, render_report(Collection(law, "c"))):
        assert texts(html, "#leading td")[0] == "RAM v. STATE"
        assert texts(html, "#missing td")[:2] == ["Lost v. Case [1954] SCR 1144", "2"]
    assert "Lost v. Case" in CliRunner().invoke(app, ["cases"]).output
    assert "Cited by 1 judgment\nSITA v. STATE" in CliRunner().invoke(app, ["cases", "ram.txt"]).output


def test_a_first_release_store_gains_citations_judges_and_sections(tmp_path):
    path = tmp_path / "webmine.db"
    path.write_bytes(lzma.decompress((PROJECT / "tests/store/released/0001.db.xz").read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        ids = database.execute("SELECT id FROM pages WHERE collection = 'notes'").fetchall()
        for (page_id,), (name, text) in zip(ids, FILES.items(), strict=False):
            read = read_judgment(Document(text))
            old = {key: value for key, value in read.fields.items() if key not in ("judges", "sections")}
            values = [f"x/{name}", read.text, json.dumps(old), str(read.published), page_id]
            database.execute(
                "UPDATE pages SET url = ?, text = ?, fields = ?, published = ? WHERE id = ?", values
            )
    with api.Store(tmp_path) as store:
        for field, total in ((("judges", "K. Ramaswamy"), 4), (("sections", "302 IPC"), 2)):
            assert api.find(store, "notes", api.Criteria(fields=[field])).total == total
        assert links(store, tmp_path, "notes")["hari", "(1985) 3 SCC 85"] == "sita"


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Debian's tesseract-ocr")
def test_a_scan_imported_without_tesseract_is_read_later(store, tmp_path, monkeypatch):
    report = (
        "HILL TEA ESTATES\nv.\nSTATE OF KERALA\nMARCH 3, 1995\n[K. RAMASWAMY AND S.C. SEN, JJ.]\nAllowed."
    )
    (tmp_path / "scan.pdf").write_bytes(draw_pdf(scanned(make_pdf([report.replace("\n", "\n\n")]))))
    with monkeypatch.context() as without:
        without.setenv("PATH", "")
        assert "install Tesseract" in api.import_paths(store, "c", [tmp_path / "scan.pdf"]).errors[0]
    assert reread(store).scans == 1
    [row] = exported(store, "pages", tmp_path)
    assert (row["title"], row["published"]) == ("HILL TEA ESTATES v. STATE OF KERALA", "1995-03-03")
    assert (row["fields"]["judges"], row["fields"]["ocr"]) == (["K. Ramaswamy", "S.C. Sen"], "page 1")


def test_others_can_write_while_judgments_are_indexed_under_their_merged_judges(store, tmp_path, monkeypatch):
    indexed, terms_of = [], linking.language_and_terms

    def beside_another_writer(title, *rest):
        with closing(sqlite3.connect(store.url.database, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        indexed.append(title)
        return terms_of(title, *rest)

    monkeypatch.setattr(linking, "language_and_terms", beside_another_writer)
    benches = {
        f"http://a.test/{n}": Document("Dismissed.", fields={"bench": ["RAY, A.N."]}) for n in range(150)
    }
    add_pages(store, "c", benches)
    linking.link_judgments(Collection(store, "c"))
    assert len(indexed) == 150
    assert {tuple(row["fields"]["judges"]) for row in exported(store, "pages", tmp_path)} == {("A.N. Ray",)}
