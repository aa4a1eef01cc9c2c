"""The search box tells a question from words that must all match."""

from selectolax.lexbor import LexborHTMLParser

from tests.stored import add_pages
from tests.web.visiting import client_for, texts

TIDES = "The moon causes the tides, which rise twice a day."


def test_a_question_is_ranked_and_filters_keep_the_way_of_searching(store):
    add_pages(store, "notes", {"http://a.test/": TIDES, "http://b.test/": f"{TIDES} Sailors know that."})
    client = client_for(store)

    def filtered(page, **typed):
        inputs = LexborHTMLParser(page).css("form[role=search] input")
        form = {one.attrs["name"]: one.attrs.get("value") or "" for one in inputs}
        return client.get("/explore", query_string=form | {"site": "b.test"} | typed).text

    question = client.get("/explore?q=What really causes the tides").text
    assert texts(question, "#total") == ["2 pages"] and texts(filtered(question), "#total") == ["1 page"]
    [link] = [one for one in LexborHTMLParser(question).css("a") if one.text() == "Exact matches first"]
    assert texts(filtered(client.get(link.attrs["href"]).text), "#no-match")

    ranked = client.get("/explore?ask=moon tides ocean").text
    assert texts(filtered(ranked), "#total") == ["1 page"]
    assert texts(filtered(ranked, q="moon tides sea"), "#no-match")
