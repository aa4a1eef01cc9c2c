import re
from datetime import date

import pytest
from typer.testing import CliRunner

from tests.features.categories.subjects import C, add, clustered, name_of, text, url
from tests.stored import add_pages
from webmine.cli.main import app
from webmine.pages.document import Document

pytestmark = pytest.mark.slow


@pytest.fixture
def run(store):
    """In this process, which spares each command its imports."""

    def invoke(*words):
        result = CliRunner().invoke(app, [*words, "--collection", C], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    return invoke


def test_edits_reach_the_export(store, webmine):
    add(store, ["sport", "law", "food"])
    webmine.run("cluster", "--collection", C, "-k", 3, "--seed", 1)
    webmine.run("taxonomy", "rename", name_of(store, "law"), "Courts", "--collection", C)
    webmine.run("taxonomy", "move", url("food", 0), "--to", "Courts", "--collection", C)

    pages = webmine.export("pages", C)

    assert {page["cluster"] for page in pages} == {1, 2, 3}
    assert sum(page["category"] == "Courts" for page in pages) == 13
    refused = webmine.run("taxonomy", "rename", "Nothing", "x", check=False)
    assert refused.returncode == 1 and refused.stderr.startswith("webmine: There is no category 'Nothing'")


def test_every_edit_has_a_command(store, run):
    clustered(store)
    assert "into '[red]Both'" in run("taxonomy", "merge", "1", "2", "--name", "[red]Both")
    assert "Split '[red]Both'" in run("taxonomy", "split", "1")
    assert "Created 'Ovens'" in run("taxonomy", "create", "Ovens", "--query", "oven")
    assert "Deleted 'Ovens'" in run("taxonomy", "delete", "ovens")
    assert "Undone: Deleted 'Ovens'" in run("taxonomy", "undo")
    add(store, ["law"], [50])
    shown = run("taxonomy", "show")
    assert "[red]Both: " in shown and "query: oven" in shown and "1 new or changed page" in shown
    assert "Filed 1 page" in run("classify")
    assert re.search(r"matched [\w …]+ https://food.test/", run("taxonomy", "show", "Ovens"))
    assert "topics all pages page" in run("taxonomy", "list")
    assert "Dropped" in run("taxonomy", "drop", "topics")
    assert "no taxonomy yet" in run("taxonomy", "list")


def test_evaluate_trends_and_correlate(store, run):
    pages = {
        url(subject, n): Document(text(subject, n), "\x1b[2JTitle", date(2020, month or n % 12 + 1, 1))
        for subject, month, count in (("law", None, 96), ("space", 6, 20))
        for n in range(count)
    }
    add_pages(store, C, pages)

    assert "made first" in run("evaluate")
    assert "\x1b" not in run("cluster", "-k", "2")
    table = run("evaluate", "--field", "site")
    assert "entropy 0.000" in table and "Euclidean Cosine Pearson Jaccard" in table and "NMI boolean" in table
    run("taxonomy", "rename", name_of(store, "space"), "Space")
    assert "2020-06 Space 20 0.0 <0.001" in run("trends")
    assert "2020-06 28 ^20" in run("trends", "comet OR orbit OR lunar", "--counts")
    assert "space.test 20 3.4 5.80 <0.001" in run("correlate")
    assert "nothing to compare" in run("correlate", "year")
