import json
from datetime import date

import pandas as pd
import pytest

from tests.stored import add_pages
from tests.web.hostile import COLLECTION, fill
from webmine import api
from webmine.features.transfer.exporting import table_names
from webmine.pages.document import Document


@pytest.mark.slow
def test_every_table_has_the_rows_and_columns_of_its_export(store, tmp_path):
    fill(store)
    for table in table_names():
        frame = api.read_table(store, COLLECTION, table)
        assert len(frame) == api.export_table(store, COLLECTION, table, tmp_path / "t.jsonl").rows
        for line in (tmp_path / "t.jsonl").read_text().split("\n")[:-1]:
            names = list(json.loads(line))
            assert names == list(frame.columns[: len(names) if table == "pages" else None])


def test_columns_keep_their_types_with_gaps_and_without_rows(store):
    old = Document("An old statute.", "007", date(1215, 6, 15), fields={"bench": ["A", "B"]})
    add_pages(store, "c", {"https://a.test/1": old, "https://a.test/2": "No date."})

    pages, results = api.read_table(store, "c", "pages"), api.read_table(store, "c", "results")

    assert pages.published[0] == pd.Timestamp("1215-06-15") and pd.isna(pages.published[1])
    assert (pages.title[0], pages.word_count[0], pages.fields[0]["bench"]) == ("007", 3, ["A", "B"])
    assert str(pages.cluster.dtype) == "Int64" and pages.cluster.isna().all()
    kinds = [str(results[name].dtype) for name in ("keyword", "rank", "density", "stuffed", "searched_at")]
    assert results.empty and kinds == ["string", "Int64", "float64", "boolean", "datetime64[s, UTC]"]
