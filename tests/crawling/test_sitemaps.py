import gzip

import pytest

from webmine.crawling.links.sitemaps import is_sitemap_address, read_sitemap
from webmine.outcomes import NotRead

PAGE = "http://a.test/p?z=1&a=2"
ESCAPED = PAGE.replace("&", "&amp;")


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{PAGE}\r\n\r\n",
        "\n<?xml version='1.0'?><urlset xmlns:i='i'><url><i:image><i:loc>/i</i:loc></i:image>"
        f"<loc>\n{ESCAPED} </loc></url></urlset>",
        "<rss><channel><link>/</link>"
        f"<item><link>{ESCAPED}</link><guid>http://a.test/1</guid></item></channel></rss>",
        f"<rss><channel><item><guid>{ESCAPED}</guid></item></channel></rss>",
        "<feed xmlns='atom'><link href='/'/>"
        f"<entry><link rel='edit' href='/e'/><link href='{ESCAPED}'/></entry></feed>",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_form_of_the_protocol(text, pack):
    assert read_sitemap(pack(text.encode()), "http://a.test/map") == ([PAGE], False, "")


def test_a_sitemap_may_be_text_by_its_name():
    assert is_sitemap_address("http://a.test/sitemap.txt")


@pytest.mark.slow
def test_the_limit_is_the_protocols():
    def padded(size):
        return gzip.compress(PAGE.encode().ljust(size, b" "), 1)

    assert read_sitemap(padded(50 * 2**20), PAGE) == ([PAGE], False, "")
    with pytest.raises(NotRead, match="too large"):
        read_sitemap(padded(50 * 2**20 + 1), PAGE)
