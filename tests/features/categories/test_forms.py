"""The forms of the app, and its downloads."""

import io
import json

import pandas as pd
import pytest

from tests.features.categories.subjects import C, add, clustered, filed, url
from tests.spiders.helpers import wait_until
from tests.stored import add_pages
from tests.web.visiting import FROM_OUR_PAGE, client_for, notice, post, texts
from webmine.features.categories import list_taxonomies, require_taxonomy
from webmine.features.explore.sets import list_sets
from webmine.store.database import Collection

pytestmark = pytest.mark.slow


@pytest.fixture
def client(store):
    return client_for(store)


def test_sets_are_saved_combined_sampled_clustered_and_deleted(store, client):
    add(store, ["sport", "law", "food"])
    assert "Saved 12 pages" in notice(post(client, "/sets/save?site=law.test", name="law"))
    post(client, "/sets/save", name="all")
    post(client, "/sets/combine", name="rest", operation="subtract", set=["all", "law"])
    post(client, "/sets/sample", name="few", set="rest", size="5", seed="1")
    post(client, "/sets/delete", set="all")
    assert [(each.name, each.size) for each in list_sets(Collection(store, C))] == [
        ("law", 12),
        ("rest", 24),
        ("few", 5),
    ]
    assert "24 pages in 2 categories" in notice(post(client, "/categories/cluster", set="rest", k="2"))


def test_categories_are_created_split_deleted_and_brought_back(store, client):
    def sizes():
        return sorted(category.size for category in require_taxonomy(Collection(store, C)).categories)

    clustered(store)
    post(client, "/categories/1/merge", other="2")
    assert sizes() == [12, 24]
    post(client, "/categories/1/split", parts="2")
    assert sizes() == [12, 12, 12]
    post(client, "/categories/3/delete")
    assert sizes() == [12, 12]
    post(client, "/categories/undo")
    post(client, "/categories/create", name="Mine", query="")
    number = require_taxonomy(Collection(store, C)).category("Mine").number
    post(client, "/categories/move", url=[url("law", 0), url("food", 0)], to=number)
    post(client, "/categories/cluster", name="topics", k="3")
    assert filed(store)[url("law", 0)] == filed(store)[url("food", 0)] == "Mine"
    assert texts(post(client, "/categories/evaluate").text, "table.heat")
    post(client, "/categories/drop", name="topics")
    assert list_taxonomies(Collection(store, C)) == []


@pytest.mark.parametrize(
    ("address", "form", "message"),
    [
        ("/sets/save", {"name": " "}, "needs a name"),
        ("/sets/save", {"name": "a\0"}, "NUL"),
        ("/sets/sample", {"name": "a", "set": "", "size": "many", "seed": "0"}, "whole number, not 'many'"),
        ("/categories/move", {"to": "1"}, "Tick the pages"),
        ("/categories/undo", {}, "under Categories"),
        ("/categories/cluster", {"k": "0"}, "0"),
        ("/categories/cluster", {"by": "chapter"}, "chapter"),
        ("/search", {"keyword": " ", "engine": "local:news"}, "keyword"),
    ],
)
def test_a_refused_change_is_explained(store, client, address, form, message):
    add(store, ["sport"])
    assert message in texts(post(client, address, **form).text, ".notice.error")[0]


def test_deleting_a_category_from_a_query_leaves_the_others_as_they_were(any_store):
    client = client_for(any_store)
    clustered(any_store)
    before = filed(any_store)
    post(client, "/categories/create", name="Mixed", query="oven OR verdict")
    mixed = require_taxonomy(Collection(any_store, C)).category("Mixed")

    said = notice(post(client, f"/categories/{mixed.number}/delete"))

    assert said == f"Deleted 'Mixed' and filed its {mixed.size} pages again."
    assert filed(any_store) == before and "Set aside" not in client.get("/categories").text


def test_the_newer_of_two_queries_takes_old_and_new_pages(store, client):
    clustered(store)
    add_pages(store, C, {"a": "bail", "b": "on bail", "c": "anticipatory bail"})
    post(client, "/categories/create", name="Bail", query="bail")
    said = notice(post(client, "/categories/create", name="Early", query='"anticipatory bail"'))
    assert said.startswith("Created 'Early' with 1 page. It took 1 from 'Bail'.")
    add_pages(store, C, {"d": "on anticipatory bail"})
    post(client, "/classify")
    assert [filed(store)[page] for page in "abcd"] == ["Bail", "Bail", "Early", "Early"]


def test_new_pages_are_announced_until_they_are_filed(store, client):
    clustered(store)
    add(store, ["law"], range(12, 15))
    assert "Not filed yet: 3 new pages" in texts(client.get("/categories").text, ".notice")[0]
    assert "Filed 3 " in notice(post(client, "/classify"))
    assert "Not filed yet" not in client.get("/categories").text


def test_a_change_never_leads_to_another_site(store, client):
    add(store, ["sport"])
    headers = {**FROM_OUR_PAGE, "Referer": "http://evil.test/"}
    assert client.post("/sets/save", data={"name": ""}, headers=headers).location is None


@pytest.mark.parametrize(
    ("extension", "read"),
    [
        ("csv", pd.read_csv),
        ("xlsx", pd.read_excel),
        ("parquet", pd.read_parquet),
        ("jsonl", lambda file: pd.DataFrame(map(json.loads, file))),
    ],
)
def test_a_set_is_downloaded(store, client, extension, read):
    add(store, ["sport", "law"])
    post(client, "/sets/save?site=law.test", name="law")
    with client.get(f"/downloads/pages.{extension}?set=law") as response:
        assert f"law-pages.{extension}" in response.headers["Content-Disposition"]
        assert set(read(io.BytesIO(response.data)).url) == {url("law", n) for n in range(12)}


def test_a_search_that_fails_says_why(store, client):
    add(store, ["space"])
    form = {"keyword": "orbit", "engine": "local:nowhere"}
    progress = client.post("/search", data=form, headers=FROM_OUR_PAGE).location
    [job] = client.application.extensions["jobs"].values()
    wait_until(lambda: job.status is not None)
    assert "did not finish" in (said := notice(client.get(progress))) and "nowhere" in said
