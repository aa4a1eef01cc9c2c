"""The crawler's small judgements, without a crawl."""

import random
import time
from email.utils import formatdate

import pytest

from webmine.crawling.addresses import is_private
from webmine.crawling.archives.template import IterateArguments
from webmine.crawling.links.sitemaps import read_sitemap
from webmine.crawling.links.traps import TrapWatch, has_endless_path
from webmine.crawling.politeness import retry_after
from webmine.crawling.robots import header_directives
from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.document import Document
from webmine.pages.error_pages import is_bot_wall, is_soft_404
from webmine.text.corpus import MAX_CLUSTERS


@pytest.mark.parametrize(
    ("header", "directives"),
    [
        ("NoIndex, nofollow", {"noindex", "nofollow"}),
        ("none", {"noindex", "nofollow"}),
        ("googlebot: noindex, nofollow", set()),
        ("otherbot: nofollow\nwebmine: noindex", {"noindex"}),
    ],
)
def test_x_robots_tag_speaks_to_all_or_to_us(header, directives):
    assert header_directives(header) == directives


def test_retry_after_is_seconds_or_a_date():
    assert retry_after(b" 12 ") == 12
    assert 3000 < retry_after(formatdate(time.time() + 3600, usegmt=True).encode()) <= 3600
    assert retry_after(b"Thu, 01 Jan 1970 00:00:00 GMT") == 0


def test_no_header_breaks_its_parser():
    rng = random.Random(0)
    pieces = [
        b"1",
        b"-",
        b".",
        b",",
        b":",
        b" ",
        b"Jan",
        b"Mon",
        b"GMT",
        b"99999999999",
        b"\xff",
        b"\n",
        b"nan",
    ]
    for _ in range(3000):
        header = b"".join(rng.choices(pieces, k=rng.randint(0, 12)))
        assert retry_after(header) >= 0
        assert "noindex" not in header_directives(header.decode("latin-1"))


@pytest.mark.parametrize(
    "address", ["127.0.0.2", "10.1.2.3", "100.64.0.1", "::1", "::ffff:127.0.0.1", "fd00::1"]
)
def test_private_addresses(address):
    assert is_private(address)


def test_paths_that_repeat_are_traps_and_dated_ones_are_not():
    assert has_endless_path("http://a.example/a/b/a/b/a/b/a/b")
    assert not has_endless_path("http://a.example/1/1/1/1/news")


@pytest.mark.parametrize(("text", "pages"), [("No events on {n} May.", 24), ("Minutes: {words}", 61)])
def test_a_chain_of_dated_pages_ends_sooner_when_they_say_nothing(text, pages):
    watch, trail, read = TrapWatch(), None, 0
    while not watch.is_trap(url := f"http://a.example/calendar/{2000 + read}-05", trail):
        trail = watch.observe(url, text.format(n=read, words="agreed " * read), False, [], trail)
        read += 1
    assert read == pages


@pytest.mark.parametrize("body", [b"", b"<html><p>No", b"\x1f\x8bbroken", b"\0\1\2"])
def test_what_is_no_sitemap_is_unreadable(body):
    with pytest.raises(NotRead, match="not a sitemap"):
        read_sitemap(body, "http://a.example/sitemap.xml")


@pytest.mark.parametrize(
    ("title", "text", "kind"),
    [
        ("Page not found | Shop", "Try the search box.", "soft 404"),
        ("Shop", "Sorry, this page doesn’t exist.", "soft 404"),
        ("Just a moment...", "Enable JavaScript and cookies to continue", "bot wall"),
        ("What a 404 means", "A server says 404 when a page is not found. Here is why that happens.", None),
        ("Page not found", "The history of this message is long. " * 30, None),
        ("How a CAPTCHA works", "Sites ask you to prove that you are human, and this is how.", None),
    ],
)
def test_error_pages_and_pages_about_them(title, text, kind):
    document = Document(text, title)
    assert (is_soft_404(document), is_bot_wall(document)) == (kind == "soft 404", kind == "bot wall")


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"lsat": 5}, "Did you mean last"),
        ({"last": "ten"}, "last must be a whole number"),
        ({"step": 0}, "from 1"),
        ({"k": MAX_CLUSTERS + 1}, f"k must be a whole number from 1 to {MAX_CLUSTERS}, not"),
        ({"last": 10**18}, "last must be"),
        ({"max_misses": 10**18}, "max_misses must be"),
        ({"keep": "some"}, "one of main, all, not 'some'"),
        ({"profile": "lost.toml"}, "a file that exists"),
        ({"css": "a["}, "not a valid selector"),
        ({"caf\udce9": 1}, "Unknown argument"),
        ({"cluster": "caf\udce9"}, "yes or no"),
        ({"url": "http://a.example/{number}"}, "with {n}"),
        ({"cluster": "perhaps"}, "yes or no"),
    ],
)
def test_wrong_arguments_are_named(wrong, cause):
    with pytest.raises(InputError, match=cause):
        IterateArguments.parse({"collection": "c", "url": "http://a.example/{n}", **wrong})
