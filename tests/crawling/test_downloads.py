import os
import ssl
import sys
from pathlib import Path

import certifi
import pytest
from OpenSSL import SSL, crypto
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadFailedError
from scrapy.http import Response
from service_identity import VerificationError
from twisted.internet.error import ConnectError, ConnectionLost
from twisted.python.failure import Failure
from twisted.web.client import ResponseNeverReceived

from webmine.crawling.download.certificates import provide_certificate_roots
from webmine.crawling.download.cookies import CookieMiddleware
from webmine.crawling.failures import explain


def failed_by(cause):
    error = DownloadFailedError("failed")
    error.__cause__ = ResponseNeverReceived([Failure(cause)])
    return error


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (CannotResolveHostError("certificates.example"), "connection failed: the host name is unknown"),
        (ConnectError(string="certificates.example"), "connection failed: ConnectError"),
        (failed_by(ConnectionLost()), "connection failed: the server hung up"),
        (failed_by(VerificationError([])), "bad certificate"),
    ],
)
def test_a_failure_is_named_by_its_kind_and_not_by_its_words(error, said):
    assert str(explain(error)).startswith(said)


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_openssl_gets_roots_where_the_system_gives_none(monkeypatch, tmp_path, platform):
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", "restored after the test")
    monkeypatch.delenv("SSL_CERT_FILE")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(sys, "platform", platform)
        provide_certificate_roots()
    assert ssl.get_default_verify_paths().cafile == certifi.where()
    context = SSL.Context(SSL.TLS_METHOD)
    context.set_default_verify_paths()  # as Twisted does
    root = crypto.load_certificate(crypto.FILETYPE_PEM, Path(certifi.where()).read_bytes())
    roots = context.get_cert_store()
    roots.set_flags(0x200000)  # X509_V_FLAG_NO_CHECK_TIME, since roots expire
    crypto.X509StoreContext(roots, root).verify_certificate()


def test_the_users_own_roots_stay(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "ours.pem")
    provide_certificate_roots()
    assert os.environ["SSL_CERT_FILE"] == "ours.pem"


def sent(middleware, url, **options):
    request = Request(url, **options)
    middleware.process_request(request)
    return request.headers.get("Cookie")


def receive(middleware, url, *lines):
    middleware.process_response(Request(url), Response(url, headers={"Set-Cookie": list(lines)}))


def test_cookies_stay_with_their_host():
    cookies = CookieMiddleware(Crawler(Spider))
    receive(
        cookies, "http://www.a.co.uk/", b"site=\xe9; Domain=a.co.uk", "all=1; Domain=co.uk", "s=1; Secure"
    )
    assert sent(cookies, "http://a.co.uk/x").split(b"; ").count(b"site=\xe9") == 1
    assert b"s=1" not in sent(cookies, "http://www.a.co.uk/")
    assert sent(cookies, "http://b.co.uk/") is None
    assert sent(cookies, "http://a.co.uk/", meta={"dont_merge_cookies": True}) is None


def test_a_requests_own_cookies_join_the_jars():
    cookies = CookieMiddleware(Crawler(Spider))
    assert sent(cookies, "http://a.test/x/y", cookies={"a": 1}) == b"a=1"
    assert sent(cookies, "http://a.test/", headers={"Cookie": "b=2"}) == b"a=1; b=2"
    assert sent(cookies, "http://a.test/", headers={"Cookie": "a=3"}) == b"a=3"


def test_a_host_cannot_fill_the_jar_without_end():
    cookies = CookieMiddleware(Crawler(Spider))
    for number in range(80):
        receive(cookies, "http://a.test/", f"c{number}=1", "big=" + "x" * 5000)
    assert sent(cookies, "http://a.test/").count(b"=") == 50
