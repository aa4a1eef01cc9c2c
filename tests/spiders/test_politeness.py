import datetime
import ssl
import time
from contextlib import ExitStack
from ipaddress import ip_address
from itertools import pairwise

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.servers import RESET, Reply, Server, redirect
from tests.spiders.helpers import article, outcomes, stored, tree_site


def gaps(server):
    return [later.at - earlier.at for earlier, later in pairwise(server.log)]


def test_crawl_delay_holds_with_autothrottle_on(webmine, serve):
    pages = tree_site(6)
    site = serve(
        lambda asked: "User-agent: webmine\nCrawl-delay: 0.3" if "robots" in asked.path else pages(asked)
    )
    webmine.crawl("site", {"AUTOTHROTTLE_ENABLED": 1}, url=f"{site.url}/p/0", cluster="no")
    assert len(site.fetched()) == 6
    assert min(gaps(site)) >= 0.3


def test_retry_after_pauses_the_host_and_resets_are_retried(webmine, serve, store):
    replies = [Reply(status=429, headers={"Retry-After": "1"}), RESET, Reply(status=503), article(1)]
    site = serve({"/": lambda asked: replies.pop(0)})
    webmine.crawl("site", {"DOWNLOAD_DELAY": 0.1}, url=site.url, cluster="no")
    assert list(stored(store, site)) == ["/"]
    assert gaps(site)[1] >= 1
    assert min(gaps(site)) >= 0.1


def test_a_host_that_asks_for_hours_is_left_alone(webmine, serve, store):
    pause = Reply(status=503, headers={"Retry-After": time.asctime(time.gmtime(time.time() + 7200)) + " GMT"})
    site = serve(lambda asked: None if "robots" in asked.path else pause)
    failed = webmine.crawl("iterate", {"DOWNLOAD_DELAY": 0.01}, False, url=site.url + "/{n}", last=5)
    assert failed.returncode == 1
    assert set(outcomes(store, site).values()) == {"HTTP 503"}
    assert len(site.fetched()) == 1


def test_a_failing_robots_file_forbids_everything(webmine, serve):
    site = serve({"/robots.txt": Reply(status=500), "/": article(1)})
    failed = webmine.crawl("site", check=False, url=site.url)
    assert failed.returncode == 1
    assert "robots.txt answers HTTP 500" in failed.stderr
    assert site.fetched() == []


def test_a_private_host_is_fetched_only_when_named_or_allowed(webmine, serve):
    inner = serve({"/": article(1)}, host="127.0.0.2")
    spellings = ["127.0.0.2", "2130706434", "0x7f.2", "[::ffff:127.0.0.2]"]
    site = serve(
        {f"/{n}": redirect(f"http://{host}:{inner.server_port}/") for n, host in enumerate(spellings, 1)}
    )

    failed = webmine.crawl("iterate", check=False, url=site.url + "/{n}", last=4)
    assert "4 private address" in failed.stderr
    assert inner.log == []

    site.routes["/1"] = redirect(f"{inner.url}/?1")
    webmine.environment["WEBMINE_ALLOW_PRIVATE"] = "1"
    webmine.crawl("iterate", url=site.url + "/{n}", last=1, cluster="no")
    assert inner.fetched() == ["/?1"]


def secure_site(folder, host, names):
    """Return a server whose certificate is for the names and signed by itself, and that certificate."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string(f"CN=localhost,O={host} {len(names)}")
    today = datetime.datetime.now(datetime.UTC)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, today, today + datetime.timedelta(1))
    if names:
        draft = draft.add_extension(x509.SubjectAlternativeName(names), critical=False)
    pem = serialization.Encoding.PEM
    certificate = draft.sign(key, hashes.SHA256()).public_bytes(pem)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "own.pem").write_bytes(certificate + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "own.pem")
    site = Server({"/": article(host)}, "127.0.0.1" if host == "localhost" else host)
    site.server_names = set()
    context.sni_callback = lambda socket, name, context: site.server_names.add(name)
    site.socket = context.wrap_socket(site.socket, server_side=True)
    site.url = f"https://{host}:{site.server_port}"
    return site, certificate


def test_certificates_are_verified(webmine, store, tmp_path, monkeypatch):
    cases = [  # the host, the names in its certificate, whether that is trusted, and the outcome
        ("localhost", [x509.DNSName("localhost")], True, "ok"),
        ("127.0.0.2", [x509.IPAddress(ip_address("127.0.0.2"))], True, "ok"),
        ("127.0.0.3", [x509.IPAddress(ip_address("127.0.0.3"))], False, "bad certificate"),
        ("127.0.0.4", [x509.DNSName("localhost")], True, "bad certificate"),
        ("localhost", [], True, "bad certificate"),
    ]
    with ExitStack() as servers, (tmp_path / "roots.pem").open("wb", buffering=0) as roots:
        expected = {}
        for host, names, is_trusted, outcome in cases:
            site, certificate = secure_site(tmp_path, host, names)
            expected[servers.enter_context(site)] = outcome
            roots.write(certificate * is_trusted)
        monkeypatch.setenv("SSL_CERT_FILE", roots.name)
        webmine.environment["SSL_CERT_FILE"] = roots.name
        webmine.crawl("site", url=" ".join(site.url for site in expected), cluster="no")
    for site, outcome in expected.items():
        assert outcomes(store, site)["/"] == outcome
        assert bool(site.log) == (outcome == "ok")
        assert site.server_names == {"localhost" if "localhost" in site.url else None}
