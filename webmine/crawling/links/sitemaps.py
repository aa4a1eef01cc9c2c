"""Reading sitemaps and their indexes."""

import re
from itertools import islice
from urllib.parse import urlsplit

from lxml.etree import XMLSyntaxError
from scrapy.utils.gz import gunzip
from scrapy.utils.sitemap import Sitemap

from webmine.outcomes import NotRead, Outcome
from webmine.urls import canonical_url

# The protocol's own limits.
_MAX_ENTRIES = 50_000
_MAX_BYTES = 50 * 2**20


def is_sitemap_address(url: str) -> bool:
    return bool(re.search(r"sitemap[^/]*\.xml(?:\.gz)?$", urlsplit(url).path, re.I))


def read_sitemap(body: bytes, url: str) -> tuple[list[str], bool]:
    """The addresses that it lists, and whether those are further sitemaps."""
    try:
        sitemap = Sitemap(gunzip(body, max_size=_MAX_BYTES) if body.startswith(b"\x1f\x8b") else body)
        if sitemap.type not in ("urlset", "sitemapindex"):
            raise ValueError(sitemap.type)
        listed = [canonical_url(entry["loc"], url) for entry in islice(sitemap, _MAX_ENTRIES)]
    except (ValueError, OSError, EOFError, AttributeError, StopIteration, XMLSyntaxError):
        raise NotRead(Outcome.UNREADABLE, "not a sitemap, or one over 50 MiB") from None
    return [address for address in listed if address], sitemap.type == "sitemapindex"
