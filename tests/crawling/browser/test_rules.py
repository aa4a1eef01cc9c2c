"""What binds plain requests binds the browser's."""

import select
import socket
from itertools import pairwise

import pytest

from tests.crawling.browser.sites import crawl, fetches, script, shell, writes
from tests.servers import Reply, Server, redirect
from tests.spiders.helpers import prose

OPEN = {"Access-Control-Allow-Origin": "*"}
EVERY_WAY_OUT = """
    const http = 'http://HOST/';
    const add = (tag, values) => document.head.append(Object.assign(document.createElement(tag), values));
    fetch(http); fetch('/outward'); navigator.sendBeacon(http); new EventSource(http); open(http);
    new Image().src = http;
    new WebSocket('ws://HOST/');
    new WebTransport('https://HOST/');
    new Worker('/worker.js');
    new SharedWorker('/worker.js');
    navigator.serviceWorker.register('/worker.js');
    add('script', {src: http});
    add('iframe', {src: http});
    for (const rel of ['stylesheet', 'preconnect', 'prefetch', 'prerender']) add('link', {rel, href: http});
    const rules = {prefetch: [{urls: [http]}], prerender: [{urls: [http, '/secret/early']}]};
    add('script', {type: 'speculationrules', text: JSON.stringify(rules)});
    const urls = ['stun:HOST', 'turn:HOST', 'turn:HOST?transport=tcp'];
    const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
    peer.createDataChannel('data');
"""


@pytest.fixture(scope="module")
def bystander():
    """A TCP and a UDP socket with one address, on a private host that the user has not named."""
    with socket.create_server(("127.0.0.2", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        yield tcp, udp


@pytest.fixture(scope="module")
def elsewhere():
    with Server({}) as server:
        yield server


@pytest.fixture(scope="module")
def named():
    with Server({}, "127.0.0.3") as server:
        yield server


@pytest.fixture(scope="module")
def site(bystander, elsewhere, named):
    host = "{}:{}".format(*bystander[0].getsockname())
    afterwards = f"peer.setLocalDescription().then(() => setTimeout(() => {{ {writes('/busy')} }}, 1000))"
    pages = {
        "/busy": shell(EVERY_WAY_OUT.replace("HOST", host) + afterwards),
        "/needs-private": shell(fetches(f"http://{host}/")),
        "/needs-named": shell(fetches(f"{named.url}/admin")),
        "/needs-secret": shell(fetches("/secret/data")),
        "/led-to-secret": shell(fetches("/hop")),
        "/needs-failing": shell(fetches("/failing") + "app.innerText = 'Loading…'"),
        "/goes-private": shell(f"document.title = ''; location = 'http://{host}/'"),
        "/goes-secret": shell("document.title = ''; location = '/hop'"),
        "/goes-away": shell(f"document.title = ''; location = '{elsewhere.url}/'"),
    }
    routes = pages | {
        "/": shell(writes("/", pages)),
        "/robots.txt": "User-agent: *\nDisallow: /secret",
        "/hop": redirect("/secret/page"),
        "/outward": redirect(f"http://{host}/"),
        "/failing": Reply(status=500),
        "/worker.js": script(f"fetch('http://{host}/'); fetch('/secret/w'); new WebSocket('ws://{host}/')"),
    }
    with Server(routes) as server:
        yield server


@pytest.fixture(scope="module")
def crawled(chromium, site, named, tmp_path_factory):
    return crawl(tmp_path_factory.mktemp("rules"), site, url=f"{site.url}/ {named.url}/")


def test_nothing_reaches_a_private_host_by_any_means(crawled, bystander):
    assert crawled.pages["/busy"].text == prose("/busy")  # so every attempt was made
    assert select.select(bystander, [], [], 0)[0] == []


def test_a_private_host_that_the_user_named_is_not_open_to_other_hosts_scripts(crawled, named):
    assert crawled.outcomes["/needs-named"] == "private address"
    assert named.fetched() == ["/"]


def test_nothing_that_robots_txt_forbids_is_asked_for(crawled, site):
    assert "/hop" in site.fetched()
    assert not [target for target in site.fetched() if target.startswith("/secret")]


def test_a_script_cannot_lead_the_site_spider_off_its_site(crawled, elsewhere):
    assert crawled.outcomes["/goes-away"] == "off site"
    assert elsewhere.log == []


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        ("/needs-private", "private address"),
        ("/goes-private", "private address"),
        ("/needs-secret", "robots"),
        ("/led-to-secret", "robots"),
        ("/goes-secret", "robots"),
        ("/needs-failing", "HTTP 500"),
    ],
)
def test_the_outcome_names_what_was_in_the_way(crawled, path, outcome):
    assert crawled.outcomes[path] == outcome


def test_each_host_has_its_own_rules_and_its_delay_is_not_the_pages_fault(chromium, serve, tmp_path):
    rules = "User-agent: *\nDisallow: /tracker\nCrawl-delay: 1"
    other = serve(lambda asked: rules if asked.path == "/robots.txt" else Reply(headers=OPEN), "127.0.0.2")
    parts = f"Promise.all([1, 2, 3, 4].map(n => fetch(`{other.url}/part${{n}}`)))"
    site = serve({"/": shell(f"fetch('{other.url}/tracker'); {parts}.then(() => {{ {writes(1)} }})")})

    crawled = crawl(tmp_path, site, settings={"WEBMINE_ALLOW_PRIVATE": 1, "WEBMINE_RENDER_TIMEOUT": 3})

    assert crawled.pages["/"].text == prose(1)
    assert sorted(other.fetched()) == [f"/part{n}" for n in range(1, 5)]
    assert min(later.at - earlier.at for earlier, later in pairwise(other.log)) > 0.9
