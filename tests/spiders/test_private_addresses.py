"""A private host is open only at the port that was named, and under no other spelling."""

import pytest

from tests.servers import redirect
from tests.spiders.helpers import article, searx
from webmine.crawling.addresses import is_private


def test_naming_a_host_opens_no_other_port_of_it(webmine, serve):
    other = serve(lambda asked: article("other"))
    site = serve({"/1": article(1), "/2": redirect(f"{other.url}/")})

    webmine.crawl("iterate", url=site.url + "/{n}", last=2, cluster="no")

    assert sorted(row["outcome"] for row in webmine.export("fetches")) == ["ok", "private address"]
    assert other.log == []


def test_an_engine_may_list_pages_of_its_own_host_but_they_lead_no_further(webmine, serve):
    other = serve(lambda asked: article("other"))
    site = serve({"/page": article(1), "/on": redirect(f"{other.url}/")})
    engine = serve({"/search": searx(lambda keyword: [f"{site.url}/page", f"{site.url}/on"])})

    webmine.crawl("search", keyword="article", engine_url=engine.url, cluster="no")

    assert sorted(row["outcome"] for row in webmine.export("results")) == ["ok", "private address"]
    assert other.log == []


@pytest.mark.parametrize(
    ("form", "private", "public"),
    [
        ("NAT64", "64:ff9b::10.1.2.3", "64:ff9b::11.1.2.3"),
        ("a network's own NAT64", "64:ff9b:1::a01:203", "2a00::a01:203"),
        ("6to4", "2002:7f00:1::", "2002:b01:203::1"),
        ("mapped", "::ffff:192.168.0.1", "::ffff:11.1.2.3"),
        ("translated", "::ffff:0:10.1.2.3", "::ffff:0:11.1.2.3"),
        ("compatible", "::127.0.0.1", "::11.1.2.3"),
        ("Teredo", "2001:0:b01:203::f5fe:fdfc", "2001:4800::1"),
        ("ISATAP", "2a00::5efe:10.1.2.3", "2a00::5efe:11.1.2.3"),
        ("site-local", "fec0::1", "2a00::1"),
    ],
)
def test_a_private_address_is_private_in_every_form(form, private, public):
    assert is_private(private)
    assert not is_private(public)
