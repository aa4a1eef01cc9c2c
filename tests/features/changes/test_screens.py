from dataclasses import replace

import feedparser
import lxml.etree
import lxml.html
import pytest

from tests.features.changes.test_noting import A, priced
from tests.histories import crawl, read
from tests.web.hostile import COLLECTION, EVIL, SCRIPT_URL, injected
from tests.web.visiting import client_for
from webmine.features.changes.digest_files import render_feed, render_page
from webmine.store.database import Collection

SCRIPT = "&lt;script&gt;alert(1)&lt;/script&gt;"


@pytest.fixture
def client(store):
    crawl(store, {A: priced(2)} | {f"https://b.test/{n}": priced(1, seed=n + 2) for n in range(11)})
    crawl(store, {A: priced(3).replace("£3", f"£3 {SCRIPT}")})
    return client_for(store)


def follow(client, page, text):
    [address] = page.xpath(f"(//main//a[starts-with(., '{text}')])[1]/@href")
    return lxml.html.fromstring(client.get(address).text)


def test_the_changes_lead_to_a_page_s_struck_out_words_and_its_earlier_text(client):
    listed = lxml.html.fromstring(client.get("/changes").text)
    history = follow(client, listed, "Tea")
    for page in (listed, history):
        assert page.xpath("//del/text() | //ins/text()") == ["£2", "£3 <script>alert(1)</script>"]
    assert "costs £2 today" in follow(client, history, "Until").text_content()
    assert len(follow(client, listed, "And 2 more").xpath("//ul[@class='news']/li")) == 12
    feed = feedparser.parse(client.get("/changes.atom").data)
    assert [entry.title for entry in feed.entries] == ["news: 1 changed", "news: 12 new"]


def test_hostile_text_stays_text_in_every_view(store):
    for price in (2, 3):
        page = replace(
            read(A, priced(price)), url=SCRIPT_URL, title=f"{EVIL}\x0c", text=f"{EVIL} {price}{EVIL}"
        )
        crawl(store, {SCRIPT_URL: page}, collection=COLLECTION)
    client = client_for(store)
    queries = ("", "/run?id=2&kind=changed", "/page?id=1", "/page?id=1&version=1")
    feed = lxml.etree.fromstring(render_feed(Collection(store, COLLECTION)).encode())
    shown = [client.get(f"/changes{query}").text for query in queries]
    for html in (*shown, render_page(Collection(store, COLLECTION)), feed.findtext(".//{*}content")):
        assert "&lt;evil" in html and injected(html) == []


def test_what_is_not_on_record_is_not_found(client):
    for query in ("run?id=9&kind=new", "run?id=1&kind=gone", f"page?id={10**30}", "page?id=1&version=x"):
        assert client.get(f"/changes/{query}").status_code == 404
