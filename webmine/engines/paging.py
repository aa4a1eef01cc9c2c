"""Turn an engine's pages until there are enough hits."""

import logging
from collections.abc import Awaitable, Callable

from webmine.engines.base import Engine, EngineRequest, Hit, Reply
from webmine.errors import SearchError
from webmine.urls import canonical_url

logger = logging.getLogger(__name__)


async def collect_hits(
    engine: Engine,
    query: str,
    wanted: int,
    fetch: Callable[[EngineRequest], Awaitable[Reply]],
    warn: Callable[[str], None] = logger.warning,
) -> list[Hit]:
    """Up to `wanted` distinct hits, best first.

    A SearchError on the first page is raised. On a later one it goes to `warn`, and the hits so far are kept.
    """
    hits: dict[str, Hit] = {}
    first = engine.first_request(query, wanted)
    request: EngineRequest | None = first
    while request and len(hits) < wanted:
        known = len(hits)
        try:
            page = engine.parse(request, await fetch(request))
        except SearchError as error:
            if not hits:
                raise
            warn(f"Only {known} of {wanted} results for {query!r}: {error}")
            break
        for hit in page.hits:
            # A malformed address keeps its rank, and gets its outcome from the crawl.
            hits.setdefault(canonical_url(hit.url) or hit.url, hit)
        # A description document has no hits, and leads to the first page.
        request = page.next_request if len(hits) > known or request is first else None
    return list(hits.values())[:wanted]
