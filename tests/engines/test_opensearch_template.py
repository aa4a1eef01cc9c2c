import asyncio
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.engines.replies import answer
from webmine.engines import Reply, choose_engines, collect_hits
from webmine.errors import SearchError

SPACE = 'xmlns:o="http://a9.com/-/spec/opensearch/1.1/"'
DESCRIPTION = """<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
<Url type="text/html" template="http://a.test/html?q={searchTerms}"/>
<Url type="application/rss+xml" indexOffset="%d" pageOffset="%d" template="http://a.test/find?%s"/>
</OpenSearchDescription>"""


def engine_at(url):
    return choose_engines(None, url, {}.get)[0]


def found(url, first, description=""):
    """Search a catalogue of seven results, three a page, that counts results and pages from `first`."""

    async def fetch(request):
        if request.url.endswith(".xml"):
            return Reply(200, request.url, {}, description.encode())
        asked = dict(parse_qsl(urlsplit(request.url).query, keep_blank_values=True))
        page = int(asked.get("p", first))
        start = int(asked.get("i", first)) - first + 3 * (page - first)
        items = "".join(f"<item><link>http://b.test/{n}</link></item>" for n in range(7)[start : start + 3])
        head = f'<o:startIndex>{start + first}</o:startIndex><o:Query role="request" startPage="{page}"/>'
        return Reply(200, request.url, {}, f"<rss {SPACE}><channel>{head}{items}</channel></rss>".encode())

    return [int(hit.url[-1]) for hit in asyncio.run(collect_hits(engine_at(url), "bees", 15, fetch))]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("paging", ["i={startIndex?}", "p={startPage?}"])
def test_no_result_is_skipped_wherever_the_server_starts_counting(paging, first):
    assert found(f"http://a.test/find?q={{searchTerms}}&{paging}", first) == list(range(7))


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("paging", ["i={startIndex}", "p={startPage}"])
def test_a_description_gives_the_template_and_its_offsets(paging, first):
    description = DESCRIPTION % (first, first, f"q={{searchTerms}}&amp;{paging}")
    assert found("http://a.test/opensearch.xml", first, description) == list(range(7))


def test_a_description_without_a_feed_says_so():
    with pytest.raises(SearchError, match="no results in RSS or Atom"):
        answer(engine_at("http://a.test/opensearch.xml"), DESCRIPTION.replace("rss+xml", "json") % (1, 1, ""))


def test_optional_parameters_that_we_have_no_wish_for_are_left_out():
    template = "http://a.test/?l={language?}&q={searchTerms}&m={x:max-hits?}&e={x%3Aend%3F}&r={language}&k="
    assert engine_at(template).first_request("bees", 5).url == "http://a.test/?q=bees&r=*&k="
