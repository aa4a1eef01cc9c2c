"""What the screens of trends and correlations say is so."""

from datetime import date

import pytest
from selenium.webdriver import ActionChains

from tests.features.categories.subjects import WORDS, C, recluster, text, url
from tests.stored import add_pages
from tests.web.driving import serving
from tests.web.visiting import client_for, texts
from webmine.pages.document import Document


def test_trend_points_with_equal_counts_each_open_their_own_pages(store, user):
    dated = {url(s, n): Document(f"{s} {n}", "", date(2001 + n % 2, 5, 1)) for s in WORDS for n in range(4)}
    add_pages(store, C, dated)
    with serving(client_for(store).application) as app:
        for place, term in enumerate(("law", "food")):
            user.open(f"{app}/trends?terms=law,food&period=year")
            user.wait_for_charts()
            point = user.wait(lambda: user.all("figure .point"))[2 * place]
            pointer = ActionChains(user.driver, duration=0)
            user.wait(lambda p=pointer, to=point: p.move_to_element(to).perform() or user.all(".pointing"))
            with user.next_page():
                pointer.click().perform()
            assert f"q={term}" in user.driver.current_url and user.text("#total") == "2 pages"


@pytest.mark.parametrize(
    ("against", "reason"),
    [
        ("even", "much as chance would have it"),
        ("same", "have the same"),
        ("rare", "at least 3 pages have"),
        ("lawyer", "are in one category"),
    ],
)
@pytest.mark.slow
def test_an_empty_correlation_gives_its_own_reason(store, against, reason):
    def page(subject, n):
        fields = {"even": f"desk {n % 3}", "same": "x", "rare": f"{subject} {n}"}
        return Document(
            text(subject, n), fields=fields | ({"lawyer": f"no. {n % 2}"} if subject == "law" else {})
        )

    add_pages(store, C, {url(s, n): page(s, n) for s in ("law", "food") for n in range(9)})
    recluster(store, 2)
    assert reason in texts(client_for(store).get(f"/correlations?against={against}").text, "main")[0]
