import pytest

from webmine.outcomes import NotRead
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import ReadingOptions, read_source

RELEASED = "ReadingOptions(selector=None, judgments=False, links=True, link_context=False, profile=None"


def test_a_newer_option_changes_the_key_of_a_crawl_only_when_it_is_set():
    assert repr(ReadingOptions(links=True)) == RELEASED + ")"
    assert repr(ReadingOptions(links=True, keep="all")) == RELEASED + ", keep='all')"


def test_any_failure_is_an_outcome():
    with pytest.raises(NotRead, match="unreadable: ValueError"):
        read_source(b"<p>Words</p>", "", "text/html", ReadingOptions(Selector("css", "p[")))
