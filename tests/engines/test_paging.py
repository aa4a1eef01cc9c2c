import asyncio
import json

import pytest

from tests.engines.replies import parameters
from webmine.engines import ENGINES, Reply, Throttled, collect_hits


def collect(pages, wanted):
    """Search a SearXNG whose pages are strings of one-letter results, or None for a 429."""
    asked, warnings = [], []

    async def fetch(request):
        asked.append(request)
        page = pages[int(parameters(request)["pageno"]) - 1]
        results = [{"url": f"http://a.test/{letter}#{len(asked)}", "title": letter} for letter in page or ""]
        return Reply(429 if page is None else 200, request.url, {}, json.dumps({"results": results}).encode())

    hits = asyncio.run(
        collect_hits(ENGINES["searxng"]("localhost"), "memory", wanted, fetch, warnings.append)
    )
    return "".join(hit.title for hit in hits), len(asked), warnings


def test_pages_on_until_there_are_enough_distinct_hits():
    assert collect(["abc", "cde", "fgh", "ijk"], 6) == ("abcdef", 3, [])


def test_stops_at_the_end_or_when_the_engine_repeats_itself():
    assert collect(["abc", ""], 15) == ("abc", 2, [])
    assert collect(["abc"] * 9, 15) == ("abc", 2, [])


def test_a_refusal_of_the_first_page_is_raised():
    with pytest.raises(Throttled):
        collect([None], 15)


def test_a_later_refusal_is_told_and_loses_nothing():
    titles, _, [warning] = collect(["abc", None], 15)
    assert titles == "abc"
    assert "Only 3 of 15" in warning and "429" in warning
