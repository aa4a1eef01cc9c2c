import random

import pytest

from webmine.urls import ancestors, canonical_url, host_of, is_same_site, without_secrets


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("HTTP://A.Example:80", "http://a.example/"),
        ("https://a.example:8443/x#top", "https://a.example:8443/x"),
        ("/p?b=2&utm_source=mail&a=1&PHPSESSID=f00", "http://a.example/p?a=1&b=2"),
        ("/p?a=2&a=1", "http://a.example/p?a=2&a=1"),
        ("/story?sid=1234", "http://a.example/story?sid=1234"),
        ("/story?sid=9f8e7d6c5b4a", "http://a.example/story"),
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


def test_a_canonical_address_is_its_own_canonical_form():
    rng = random.Random(0)
    pieces = [*"/?&=#;:@%.+ ä[]\\\t", "..", "//", "%2e", "%2F", "%41", "a", "B", "utm_x=1", "http://", ":80"]
    for _ in range(5000):
        written = "".join(rng.choices(pieces, k=rng.randint(0, 10)))
        if url := canonical_url(written, "https://a.example/dir/"):
            assert canonical_url(url) == url, written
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
