"""An answer from a judgment says whose words it quotes, wherever it is shown."""

import json

import pytest
from typer.testing import CliRunner

from tests.features.cases.test_case_law import exported, judgment
from tests.features.housekeeping.test_rereading import reread
from tests.stored import add_pages
from tests.web.visiting import client_for, texts
from webmine import api
from webmine.cli.main import app
from webmine.store.schema import page_parts

OPINION = """1. The appellant is the tenant of a shop.

2. The High Court held that a late deposit of rent forfeits the protection of a tenant.

3. Learned counsel for the landlord submitted that a godown was sublet to a stranger.

4. We hold that a late deposit of rent does not forfeit the protection of a tenant.

5. The appeal is allowed."""
ASKED = "Was the godown sublet?"
COUNSEL = "Counsel's argument, not the court's view"
CITED = "RAM v. STATE, AIR 1973 SC 2226, decided 1 February 1973, para 3"


@pytest.fixture
def judged(store, tmp_path):
    (tmp_path / "ram.txt").write_text(judgment("RAM", 1973, "SEN, A.", OPINION, "1973 AIR 2226"))
    api.import_paths(store, "c", [tmp_path / "ram.txt"])
    return store


def first(store, question):
    return api.find(store, "c", api.Criteria(ask=question)).matches[0]


def test_the_api_the_terminal_and_the_app_name_the_speaker_and_the_paragraph(judged):
    match = first(judged, ASKED)
    assert (match.speaker, match.paragraph) == ("counsel", "3")
    assert match.attribution.quotation == f"“{match.passage}”\n{CITED} ({COUNSEL})"

    printed = CliRunner().invoke(app, ["find", "--ask", ASKED]).output
    assert COUNSEL in printed and CITED in printed
    row = json.loads(CliRunner().invoke(app, ["find", "--ask", ASKED, "--json"]).stdout)
    assert (row["speaker"], row["paragraph"], row["citation"]) == ("counsel", "3", CITED)

    page = client_for(judged).get("/explore", query_string={"ask": ASKED})
    assert texts(page.text, ".attribution .pill") == [COUNSEL] and f"{CITED} (" in page.text


def test_exported_passages_have_speakers_and_numbers(judged, tmp_path):
    add_pages(judged, "c", {"http://news.test/": "1. Learned counsel submitted that it rained."})
    said = [(row["speaker"], row["paragraph"]) for row in exported(judged, "passages", tmp_path)]
    assert said == [
        (None, "1"),
        ("lower court", "2"),
        ("counsel", "3"),
        (None, "4"),
        ("ruling", "5"),
        (None, None),
    ]


def test_rereading_gives_speakers_to_a_judgment_stored_without_them(judged):
    with judged.write() as connection:
        connection.execute(page_parts.update().values(outline=None))
    assert first(judged, ASKED).attribution.whose_words == "Speaker not known"

    assert reread(judged).changed == 0
    assert first(judged, ASKED).speaker == "counsel"


def test_the_courts_own_words_come_before_those_of_the_court_that_it_reversed(judged):
    match = first(judged, "Has it been held that a late deposit of rent forfeits the protection of a tenant?")
    assert (match.speaker, match.paragraph) == (None, "4") and match.attribution.is_the_courts
