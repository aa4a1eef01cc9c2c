from urllib.parse import parse_qs

import pytest

from tests.datasets import dataset
from tests.engines.replies import answer, parameters
from webmine.engines import ENGINES, Blocked


def replay(name, recording, url="http://localhost/omega"):
    return answer(ENGINES[name](url), dataset(f"engines/{recording}").read_bytes())


def test_searx():
    page = replay("searxng", "searx-page1.json")
    assert len(page.hits) == 10
    assert page.hits[0].title == "Clustering note 16"
    assert parameters(page.next_request)["pageno"] == "2"


def test_omega():
    page = replay("opensearch", "omega-opensearch.xml")
    assert len(page.hits) == 15
    assert page.hits[0].snippet == "Note 16 on k-means clustering of web pages...."
    assert parameters(page.next_request)["TOPDOC"] == "15"


def test_wikipedia():
    page = replay("wikipedia", "wikipedia-results.json", url=None)
    assert page.hits[0].url == "https://en.wikipedia.org/wiki/Photosynthesis"
    assert page.hits[0].snippet.startswith("Photosynthesis is a system")
    assert parameters(page.next_request)["sroffset"] == "1"


def test_duckduckgo():
    page = replay("duckduckgo", "duckduckgo-results.html")
    assert len(page.hits) == 9
    assert page.hits[0].url == "https://www.sleepfoundation.org/nutrition/caffeine-and-sleep"
    assert page.hits[0].snippet.startswith("Drinking caffeine too close")
    assert parse_qs(page.next_request.body)[b"s"] == [b"10"]


def test_google():
    page = replay("google", "google-results.html")
    assert len(page.hits) == 10
    assert page.hits[0].title.startswith("Using the Fetch API")
    assert "With the Fetch API, you make a request" in page.hits[0].snippet
    assert parameters(page.next_request)["start"] == "10"


@pytest.mark.parametrize(
    ("name", "recording"), [("searxng", "searx-none.json"), ("google", "google-none.html")]
)
def test_truly_none(name, recording):
    assert replay(name, recording) == ([], None)


@pytest.mark.parametrize(
    ("name", "recording", "cause"),
    [
        ("searxng", "searxng-bot-wall.html", "bot check"),
        ("duckduckgo", "duckduckgo-captcha.html", "CAPTCHA"),
        ("google", "google-captcha.html", "CAPTCHA"),
        ("google", "google-needs-js.html", "JavaScript"),
    ],
)
def test_blocks(name, recording, cause):
    with pytest.raises(Blocked, match=cause):
        replay(name, recording)
