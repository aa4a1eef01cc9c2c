import pytest

from tests.pipelines.visits import visit_of
from tests.spiders.helpers import article
from webmine.crawling.closing import SelectorWatch
from webmine.crawling.workers.page_work import read_fetched
from webmine.pages.markup.selection import css_or_xpath
from webmine.pages.sources import ReadingOptions


@pytest.mark.parametrize(
    ("other_page", "content_type", "warnings"),
    [
        ("An order.", "text/plain", ["Warning: css .order picks no text on any of the HTML pages read."]),
        ('<p class="order">An order.</p>', "text/html", []),
    ],
)
def test_a_selector_of_the_text_that_never_matches_is_named(other_page, content_type, warnings):
    watch, options = SelectorWatch(()), ReadingOptions(css_or_xpath(".order"))
    for visit in (visit_of(article(1)), visit_of(other_page, content_type=content_type)):
        reading = read_fetched(visit.body, visit.url, visit.content_type, options)
        visit.take(reading.page)
        if reading.problem:
            visit.set_aside(reading.problem)
        watch.note(visit)

    assert watch.warnings() == warnings
