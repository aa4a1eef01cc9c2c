import json
import os
import subprocess
import sys

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.searches import add_search, article
from tests.web.hostile import COLLECTION, injected
from tests.web.visiting import texts
from webmine import api
from webmine.errors import StoreError
from webmine.features.categories.heat import heat_tables
from webmine.features.housekeeping.files import file_stem
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.features.report.report import render_report, write_report
from webmine.features.scheduling.hosting import write_egg
from webmine.store.database import Collection


@pytest.fixture(scope="module")
def report(hostile_store):
    return render_report(Collection(hostile_store, COLLECTION))


def figures(html):
    charts = LexborHTMLParser(html).css(".chart")
    return {chart.attrs["aria-label"]: json.loads(chart.css_first("script").text()) for chart in charts}


def test_it_loads_nothing_and_hostile_text_stays_text(report):
    assert injected(report) == []
    assert texts(report, "[src], link, iframe") == []
    assert texts(report, "h1") == [COLLECTION]
    assert "<evil" not in json.dumps(
        [trace.get("text") for f in figures(report).values() for trace in f["data"]]
    )


def test_it_has_every_chart(report, hostile_store):
    drawn = figures(report)
    assert list(drawn) == ["Rank and keyword density", "Elbow curve", "Harvest rate", "Map of the documents"]
    assert sum(len(trace["x"]) for trace in drawn["Rank and keyword density"]["data"]) == 6
    assert drawn["Harvest rate"]["data"][0]["y"] == [1, 1, 0.6667]
    sizes = [category.size for category in api.load_taxonomy(hostile_store, COLLECTION).categories]
    assert [len(trace["x"]) for trace in drawn["Map of the documents"]["data"]] == sizes == [10, 5]


def test_it_tells_what_moved_changed_and_failed(report):
    moves = [move.partition(",")[0] for move in texts(report, ".tier .pill.low")]
    assert moves.count("up 1") == 4 and moves.count("new") == 1
    assert texts(report, ".tier h4")[-1] == "No longer among the results"
    assert sorted(texts(report, "#changes summary")) == ["Changed 1", "Gone 1", "New 1"]
    assert texts(report, "#unread summary strong") == ["HTTP 404", "timeout"]


def test_a_syllabus_is_folded_and_can_be_narrowed(store):
    for number in range(9):
        add_search(store, f"memory {number}", {f"http://a.test/{number}": article(number)})
    add_search(store, "unread", {"http://a.test/gone": None})
    assign_tiers(Collection(store, "search"))
    html = render_report(Collection(store, "search"))
    assert len(texts(html, "details.keyword:not([open])")) == 10 and texts(html, "input[data-narrows]")


def test_the_best_cell_of_a_heat_map_is_the_strongest():
    cells = [
        {"weighting": "tf", "measure": measure, "agreement": {"entropy": value, "purity": value, "nmi": 0.5}}
        for measure, value in (("cosine", 0.1), ("euclidean", 0.9))
    ]
    entropy, purity, nmi = (table.rows["tf"] for table in heat_tables(cells))
    assert (entropy, purity, nmi) == ([(0.1, 4), (0.9, 0)], [(0.1, 0), (0.9, 4)], [(0.5, 0), (0.5, 0)])


def test_file_names_are_safe_and_distinct():
    names = ["search", "Search", "C", "C++", "C#", "../up", "con", "日本", ".", "x" * 500]
    stems = [file_stem(name).lower() for name in names]
    assert stems[0] == "search" and "con" not in stems and len(set(stems)) == len(names)
    assert all(len(stem) < 80 and not {"/", "."} & set(stem) for stem in stems)


def test_a_report_that_cannot_be_written_leaves_nothing_behind(store, tmp_path):
    (tmp_path / "out" / "taken").mkdir(parents=True)
    with pytest.raises(StoreError, match="Cannot write the report"):
        write_report(Collection(store, "search"), tmp_path / "out" / "taken")
    assert os.listdir(tmp_path / "out") == ["taken"]


def test_the_command_works_from_a_zipped_egg(hostile_store, report, tmp_path):
    write_egg(egg := tmp_path / "project.egg")
    # Without `site`, the editable install is not seen; its libraries are added by hand.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    environment = {
        "PYTHONPATH": os.pathsep.join([str(egg), *libraries]),
        "WEBMINE_DB": str(hostile_store.url),
    }
    command = [sys.executable, "-S", "-m", "webmine", "report", "-o", "out.html"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | environment, check=True)
    written = (tmp_path / "out.html").read_text()
    assert figures(written) == figures(report) and texts(written, "style") == texts(report, "style")
