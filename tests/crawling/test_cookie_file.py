from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from sqlalchemy import select

from webmine.crawling.download.cookies import CookieMiddleware
from webmine.errors import InputError
from webmine.files.cookie_file import read_cookie_file
from webmine.spiders.site import SiteSpider
from webmine.store.schema import runs

SAVED = (
    "# Netscape HTTP Cookie File\r\n\r\n"
    ".a.test\tTRUE\t/\tFALSE\t4102444800\twide\t1\r\n"
    "#HttpOnly_b.test\tFALSE\t/\tFALSE\t0\town\t2\r\n"
    "b.test FALSE /in TRUE 0 safe 3\r\n"
    "b.test\tFALSE\t/\tFALSE\t1\told\t4\r\n"
    "localhost\tFALSE\t/\tFALSE\t\tnear\t5\r\n"
)


@pytest.mark.parametrize(
    ("url", "header"),
    [
        ("http://docs.a.test/", b"wide=1"),
        ("http://nota.test/", None),
        ("http://b.test/in", b"own=2"),
        ("https://b.test/in", b"safe=3; own=2"),
        ("http://users.b.test/", None),
        ("http://localhost:8000/", b"near=5"),
    ],
)
def test_a_cookie_goes_only_where_a_browser_would_send_it(tmp_path, url, header):
    (path := tmp_path / "cookies.txt").write_text(SAVED)
    crawler = SimpleNamespace(stats=SimpleNamespace(inc_value=lambda name: None))
    crawler.webmine_run = SimpleNamespace(cookies=read_cookie_file(path))
    CookieMiddleware(crawler).process_request(request := Request(url))
    assert request.headers.get("Cookie") == header


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id=s3cret", "Line 1 is not"),
        ("a.test\tFALSE\t/\tFALSE\t9\tid\ts3cret", "expired"),
        ("#", "no cookie"),
    ],
)
def test_a_bad_file_is_named_but_not_quoted(tmp_path, text, cause):
    (path := tmp_path / "cookies.txt").write_text(text)
    with pytest.raises(InputError, match=cause) as raised:
        read_cookie_file(path)
    assert "s3cret" not in str(raised.value)


def test_cookies_typed_in_place_of_their_file_are_not_recorded(store):
    settings = Settings({"WEBMINE_DIR": str(store.directory)}, "cmdline")
    settings.setmodule("webmine.settings")
    with pytest.raises(InputError, match=r"cookies\.txt"):
        SiteSpider.from_crawler(Crawler(SiteSpider, settings), url="http://127.0.0.1:9/", cookies="id=s3cret")
    with store.read() as connection:
        run = connection.execute(select(runs)).one()
    assert run.arguments["cookies"] == "***" and "s3cret" not in str(run)
