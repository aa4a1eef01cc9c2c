import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engines.replies import answer, parameters
from webmine.engines import ENGINES, Blocked, Hit, Throttled, UnknownLayout
from webmine.errors import InputError, SearchError

HIT = Hit("http://a.test/", "List<T> & co", "Text")


def make(name, url="http://user:SECRET@localhost/omega"):
    return ENGINES[name](url, "SECRET")


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (200, "", UnknownLayout),
        (200, "<html><p>Welcome</p></html>", UnknownLayout),
        (200, {"message": "SECRET"}, UnknownLayout),
        (200, {"results": [{"href": "x"}], "organic": {}}, UnknownLayout),
        (200, "<p>Solve this CAPTCHA", Blocked),
        (403, "SECRET is not valid", Blocked),
        (429, "", Throttled),
        (404, "", SearchError),
        (503, "", SearchError),
    ],
)
def test_a_failure_is_never_no_results_and_holds_no_secret(name, status, body, failure):
    with pytest.raises(failure, match=name) as raised:
        answer(make(name), body, status)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("mwmbl", {"results": []}),
        ("wikipedia", {"query": {"search": []}}),
        ("brave", {"query": {"original": "memory"}}),
        ("serper", {"organic": []}),
        ("opensearch", "<rss><channel/></rss>"),
        ("duckduckgo", "<div class='result result--no-result'>No results.</div>"),
    ],
)
def test_truly_none(name, body):
    assert answer(make(name), body) == ([], None)


def test_throttling_says_how_long_to_wait():
    with pytest.raises(Throttled, match="in 30 seconds"):
        answer(make("mwmbl"), "", 429, headers={"Retry-After": "30"})


def test_searxng_says_how_to_mend_it():
    with pytest.raises(Blocked, match=r"search\.formats"):
        answer(make("searxng"), "Forbidden", 403)
    with pytest.raises(Blocked, match="bing: timeout"):
        answer(make("searxng"), {"results": [], "unresponsive_engines": [["bing", "timeout"]]})


def test_mwmbl_has_one_page():
    entries = [{"url": HIT.url, "title": HIT.title, "content": " Text\n"}, {"title": "No address"}]
    assert answer(make("mwmbl"), {"results": entries}) == ([HIT], None)


def test_brave():
    entry = {"url": HIT.url, "title": "List<T> &amp; co", "description": "Text"}
    page = answer(make("brave"), {"web": {"results": [entry]}, "query": {"more_results_available": True}})
    assert page.hits == [HIT]
    assert parameters(page.next_request)["offset"] == "1"
    assert page.next_request.headers["X-Subscription-Token"] == "SECRET"
    assert "SECRET" not in repr(make("brave", None).first_request("memory", 15))


def test_serper():
    page = answer(make("serper"), {"organic": [{"link": HIT.url, "title": HIT.title, "snippet": "Text"}]})
    assert page.hits == [HIT]
    assert json.loads(page.next_request.body) == {"q": "memory", "num": 10, "page": 2}


def test_wikipedia_in_another_language():
    engine = make("wikipedia", "de.wikipedia.org")
    page = answer(engine, {"query": {"search": [{"title": "C++ (Sprache)"}]}})
    assert page.hits[0].url == "https://de.wikipedia.org/wiki/C%2B%2B_(Sprache)"
    with pytest.raises(Throttled, match="Slow down"):
        answer(engine, {"error": {"code": "ratelimited", "info": "Slow down"}})


def test_duckduckgo_skips_advertisements():
    result = "<div class='web-result {}'><a class='result__a' href='http://{}.test/'>Title</a></div>"
    page = answer(make("duckduckgo"), result.format("result--ad", "ad") + result.format("", "a"))
    assert page == ([Hit("http://a.test/", "Title")], None)


def test_google_unwraps_links_and_knows_its_sorry_page():
    links = "<a href='/url?q=http://a.test/&sa=U'><h3>A</h3></a><a href='/search?q=x'><h3>More</h3></a>"
    assert answer(make("google"), f"<div id=search>{links}</div>") == ([Hit("http://a.test/", "A")], None)
    with pytest.raises(Blocked):
        answer(make("google"), "", 429, url="http://localhost/sorry/index")


ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/">
<o:totalResults>{total}</o:totalResults><link rel="next" href="{next}"/>
<entry><title>List&lt;T> &amp; co</title><link rel="edit" href="/edit"/><link href="/"/>
<summary type="html">&lt;b>Text&lt;/b></summary></entry></feed>"""


def test_opensearch_fills_its_template():
    engine = make(
        "opensearch", "a.test:80/?q={searchTerms}&i={startIndex?}&p={startPage}&n={count}&x={geo:box?}"
    )
    assert parameters(engine.first_request("C++ & C#", 5)) == {"q": "C++ & C#", "p": "1", "n": "5"}
    following = answer(engine, ATOM.format(total=2, next="")).next_request
    assert parameters(following) == {"q": "memory", "i": "2", "p": "2", "n": "15"}
    assert answer(engine, ATOM.format(total=1, next="")).next_request is None


def test_opensearch_follows_next_links_on_its_own_host():
    engine = make("opensearch", "http://a.test/find/{searchTerms}")
    page = answer(engine, ATOM.format(total=9, next="/two"))
    assert (page.hits, page.next_request.url) == ([HIT], "http://a.test/two")
    assert answer(engine, ATOM.format(total=9, next="http://b.test/")).next_request is None


@pytest.mark.parametrize("url", [None, "http://a.test/?q=", "http://a.test/?q={searchTerms}&k={key}"])
def test_opensearch_refuses_a_template_it_cannot_fill(url):
    with pytest.raises(InputError, match="engine_url"):
        make("opensearch", url)


@pytest.mark.parametrize("name", ["searxng", "mwmbl", "wikipedia", "brave", "opensearch", "google"])
def test_the_keyword_survives_the_url(name):
    assert "C# & C++ 内存" in parameters(make(name).first_request("C# & C++ 内存", 15)).values()


FIELDS = st.sampled_from(["results", "url", "title", "web", "query", "search", "organic", "link", "error"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(FIELDS, inner)
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON)
def test_any_json_gives_hits_or_a_search_error(body):
    for name in ENGINES:
        with contextlib.suppress(SearchError):
            assert all(isinstance(hit.url, str) for hit in answer(make(name), body).hits)


@pytest.mark.parametrize(
    ("name", "status", "body", "said"),
    [
        (
            "serper",
            400,
            {"message": "Not enough credits", "statusCode": 400},
            "Not enough credits.*its credits",
        ),
        ("serper", 400, {"message": "Missing query", "statusCode": 400}, "Missing query"),
        (
            "brave",
            422,
            {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "The token SECRET is invalid."}},
            r"The token \[key\] is invalid.*WEBMINE_BRAVE_KEY",
        ),
        ("searxng", 429, "Too Many Requests", r"server\.limiter.*four JSON requests an hour"),
    ],
)
def test_a_refusal_gives_the_engines_own_reason(name, status, body, said):
    with pytest.raises(SearchError, match=said):
        answer(make(name), body, status)
