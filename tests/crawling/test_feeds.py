from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.crawling.links.feeds import is_feed, read_feed
from webmine.outcomes import NotRead

URL = "http://a.test/feed"
ATOM = b"""
<?xml version="1.0"?><!-- <html> --><feed xmlns="http://www.w3.org/2005/Atom">
<entry><link rel="edit" href="/edit"/><link href="/a?x=1&amp;y=2"/>
<published>2020-03-01T10:00:00Z</published></entry>
<entry><id>urn:uuid:1</id><title>Only words</title></entry></feed>"""


def test_atom_with_an_entry_that_has_no_link():
    assert is_feed(ATOM, "text/plain") and not is_feed(b"<!doctype html><html><feed>", "text/html")
    feed = read_feed(ATOM, URL, "text/plain")
    assert [(entry.address, entry.published, entry.text) for entry in feed.entries] == [
        ("http://a.test/a?x=1&y=2", date(2020, 3, 1), ""),
        (None, None, "Only words"),
    ]


def test_a_guid_or_an_enclosure_serves_as_the_link():
    items = '<item><guid>http://a.test/1</guid></item><item><guid>7</guid><enclosure url="/2.pdf"/></item>'
    feed = read_feed(f'<rss version="2.0"><channel>{items}</channel></rss>'.encode(), URL, "")
    assert [entry.address for entry in feed.entries] == ["http://a.test/1", "http://a.test/2.pdf"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"<html><p>Down", "not an RSS or Atom feed"), (b"<rss><channel><ite", "not well-formed")],
)
def test_what_is_no_feed_is_named(body, cause):
    with pytest.raises(NotRead, match=cause):
        read_feed(body, URL, "application/rss+xml")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, len(ATOM) - 1))
def test_a_cut_feed_says_so_and_gives_no_cut_address(length):
    try:
        feed = read_feed(ATOM[:length], URL, "")
    except NotRead:
        return
    assert feed.faults and {entry.address for entry in feed.entries} == {"http://a.test/a?x=1&y=2"}
