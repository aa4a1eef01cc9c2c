import pytest

from webmine.outcomes import NotRead
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import ReadingOptions, read_source


def test_any_failure_is_an_outcome():
    with pytest.raises(NotRead, match="unreadable: ValueError"):
        read_source(b"<p>Words</p>", "", "text/html", ReadingOptions(Selector("css", "p[")))
