"""A page beside the form of its profile."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.stored import add_pages
from tests.web.visiting import client_for, notice, post, texts
from webmine.store.profiles import list_profiles, load_profile

PROFILE = {"name": "calm", "like": "", "unlike": "casino\npoker", "threshold": "0", "placeholder": "gone"}


@pytest.fixture
def client(store):
    return client_for(store)


def test_a_profile_is_edited_beside_the_page(store, client):
    add_pages(store, "c", {"http://a.test/": "Notes on sorting.\n\nVisit our casinos."})
    refused = post(client, "/page/filtered?id=1", **PROFILE | {"like": "casinos"})
    assert "both liked and unliked" in notice(refused) and list_profiles(store) == []
    assert texts(refused.text, "textarea") == ["casinos", "casino poker"]

    shown = post(client, "/page/filtered?id=1", **PROFILE, strict="on")
    assert texts(shown.text, "#blocked") == ["Blocked: 1 of 2 segments."]
    assert load_profile(store, "calm").strict
    frame = client.get("/page/filtered/frame?id=1&profile=calm")
    assert texts(frame.text, "p") == ["Notes on sorting.", "gone"]
    assert "name" in notice(post(client, "/page/filtered?id=1", **PROFILE | {"name": "../up"}))


def test_a_form_replaces_only_the_profile_that_it_showed(store, client):
    def save(**changes):
        return post(client, "/page/filtered?id=1", **PROFILE | changes)

    add_pages(store, "c", {"http://a.test/": "Notes on sorting."})
    seen = LexborHTMLParser(save().text).css_first("[name=seen]").attrs["value"]
    save(name="other", seen=seen)
    for changes in ({}, {"name": "CALM"}, {"name": "other", "seen": seen}):
        assert "There is already a profile" in notice(save(unlike="dice", **changes))
    assert "Saved" in notice(save(unlike="cards", seen=seen))
    assert "as it is now" in notice(save(unlike="dice", seen=seen))
    unliked = [load_profile(store, name).unlike for name in list_profiles(store)]
    assert unliked == [("cards",), ("casino", "poker")]


def test_a_profile_may_have_a_hindi_name(store, client, webmine):
    add_pages(store, "c", {"http://a.test/": "Notes on sorting.\n\nVisit our casinos."})
    for name in ("कक्षा 7", "a"):
        assert "Saved" in notice(post(client, "/page/filtered?id=1", **PROFILE | {"name": name}))
    client.get("/page/filtered?id=1&profile=कक्षा 7")
    assert "Profile: कक्षा 7" in client.get("/page/filtered?id=1").text  # remembered by a cookie
    shown = webmine.run("filter", "http://a.test/", "-c", "c", "--profile", "कक्षा 7", "--explain").stdout
    assert "Blocked 1 of 2" in shown
