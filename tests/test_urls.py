import random
from urllib.parse import urljoin

import pytest

from webmine.urls import absolute_url, ancestors, canonical_url, host_of, is_same_site, without_secrets


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("HTTP://A.Example:80", "http://a.example/"),
        ("https://a.example:8443/x#top", "https://a.example:8443/x"),
        ("/p?b=2&utm_source=mail&a=1&PHPSESSID=f00", "http://a.example/p?a=1&b=2"),
        ("/p?a=2&a=1", "http://a.example/p?a=2&a=1"),
        ("/story?sid=1234", "http://a.example/story?sid=1234"),
        ("/story?sid=9f8e7d6c5b4a", "http://a.example/story?sid=9f8e7d6c5b4a"),
        ("/topic?t=1&sid=9f8e7d6c5b4a9f8e7d6c5b4a9f8e7d6c", "http://a.example/topic?t=1"),
        ("/talk?session=keynote", "http://a.example/talk?session=keynote"),
        ("/talk?session_id=12", "http://a.example/talk?session_id=12"),
        ("/bills?session=2019-20", "http://a.example/bills?session=2019-20"),
        ("/talk;sid=keynote", "http://a.example/talk;sid=keynote"),
        ("/call?cfid=7", "http://a.example/call?cfid=7"),
        ("/call?CFID=7&CFTOKEN=8", "http://a.example/call"),
        ("/p;jsessionid=AB12", "http://a.example/p"),
        ("../up/./%7euser/%c3%a4", "http://a.example/up/~user/%C3%A4"),
        ("/ä b", "http://a.example/%C3%A4%20b"),
        ("/wiki/C++", "http://a.example/wiki/C++"),
        ("/wiki/C%23", "http://a.example/wiki/C%23"),
        ("http://me:secret@a.example/", "http://a.example/"),
        ("http://[::1]:81/", "http://[::1]:81/"),
        ("file:///etc/hosts", None),
        ("javascript:void(0)", None),
        ("http://a.example:port/", None),
        ("http://[broken/", None),
        ("/" + "x" * 2000, None),
    ],
)
def test_one_spelling_for_each_page(written, canonical):
    assert canonical_url(written, "http://a.example/dir/page") == canonical


@pytest.mark.parametrize(
    ("written", "base", "encoding", "fetched"),
    [
        ("?z=1&utm_x=%7e&a#top", "http://h/p?q", "utf-8", "http://h/p?z=1&utm_x=%7e&a"),
        ("/p;jsessionid=1?", "http://h/", "utf-8", "http://h/p;jsessionid=1?"),
        ("/é?q=é", "http://h/", "cp1252", "http://h/%C3%A9?q=%E9"),
        ("?q=表", "http://h/", "cp932", "http://h/?q=%95%5C"),
        ("?q=表", "http://h/", "cp1252", "http://h/?q=%26%2334920%3B"),
        ("c", "http://h//a//b", "utf-8", "http://h//a//c"),
        ("/.//a/%2E%2e/b", "http://h/", "utf-8", "http://h//b"),
        ("//me:p@ss@other/", "https://h/", "utf-8", "https://other/"),
    ],
)
def test_an_address_is_fetched_as_a_browser_would(written, base, encoding, fetched):
    assert absolute_url(written, base, encoding) == fetched


def test_paths_without_empty_segments_resolve_as_in_the_standard_library():
    rng, base = random.Random(0), "http://a.example/b/c/d;p?q"
    for _ in range(2000):
        path = "/".join(rng.choices([".", "..", "g", "g.", "..g", "g;x"], k=rng.randint(0, 5)))
        written = rng.choice(["", "/"]) + path + rng.choice(["", "?y", "?y/../x"])
        assert absolute_url(written, base) == urljoin(base, written), written


def test_a_canonical_address_is_its_own_canonical_form():
    rng = random.Random(0)
    pieces = [*"/?&=#;:@%.+ ä[]\\\t", "..", "//", "%2e", "%2F", "%41", "a", "B", "utm_x=1", "http://", ":80"]
    for _ in range(5000):
        written = "".join(rng.choices(pieces, k=rng.randint(0, 10)))
        if url := canonical_url(written, "https://a.example/dir/"):
            assert canonical_url(url) == url, written
            assert canonical_url(absolute_url(written, "https://a.example/dir/")) == url, written
            assert url.isascii()
            assert host_of(url)


def test_sites_and_folders():
    assert is_same_site("http://www.a.example/x", "https://a.example/")
    assert not is_same_site("http://a.example:81/", "http://a.example/")
    assert ancestors("http://a.example/x/y/z.html?q") == [
        "http://a.example/x/y/",
        "http://a.example/x/",
        "http://a.example/",
    ]


def test_secrets_in_addresses_are_hidden():
    said = without_secrets("GET http://me:p@ss@a.example/?q=bees&api_key=k1&token=k2 failed")
    assert said == "GET http://***@a.example/?q=bees&api_key=***&token=*** failed"


def test_a_plain_address_gives_what_a_roundabout_spelling_of_it_gives():
    choose = random.Random(0)
    parts = ["/", "a", "b.c", ".", "..", "?", "&", "=", "%2e", "%41", ";", "#", "@", " ", "utm_id=1"]
    for _ in range(500):
        host = choose.choice(["x.org", "x.org:80", "x.org:8000", "x.org:99999", "ann@x.org"])
        path = "/p" + "".join(choose.choices(parts, k=5))
        for function in (absolute_url, canonical_url):
            expected = function(f"HTTP://{host}{path}")
            assert function(f"http://{host}{path}") == function(path, f"http://{host}/a/b") == expected
