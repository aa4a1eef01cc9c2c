import subprocess
import sys
from datetime import date

import pytest

from tests.pages.sample_pages import BODY, MENU, styled_page
from webmine.pages.document import Link
from webmine.pages.html import read_html

URL = "http://shoreline.example/guides/pools"
MAY_3 = date(2021, 5, 3)


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title> Tide\n pools </title><h1>Welcome</h1>", "Tide pools"),
        ("<title>Tide pools - Guides</title><h1>Tide pools</h1>", "Tide pools"),
        ("<title>Tide pools | Shoreline</title>", "Tide pools"),
        ("<title>Shoreline | Tide pools</title><h1>Shoreline</h1>", "Tide pools"),
        ("<title>Pools | The Guide</title><h1>The Guide</h1><h2>Pools<a href=#pools>#</a></h2>", "Pools"),
        ("<title>Guide | Tide pools</title><h2>Guide</h2><h1>Tide pools</h1><h2>Crabs</h2>", "Tide pools"),
        (
            "<title>Pools — The Shore Guide</title><h1><a href=/>The Shore Guide</a></h1><h1>Pools</h1>",
            "Pools",
        ),
        ("<h1>C<b>#</b><a href=c.py>[src]</a><span><a href=#c>#</a></span></h1>", "C#"),
        ("<title>Pools - a short guide</title>", "Pools - a short guide"),
        ("<title>Ignored</title><meta property=og:title content='Tide pools'>", "Tide pools"),
        ("<svg><title>Icon</title></svg><h1>Tide pools</h1>", "Tide pools"),
        ("<h2>Tide pools</h2><p>Wet.", "Tide pools"),
        ("<p>No title", ""),
    ],
)
def test_title(html, title):
    assert read_html(html, URL).title == title


@pytest.mark.parametrize(
    ("html", "published"),
    [
        ("<meta property=article:published_time content=2021-05-03T23:30:00-08:00>", MAY_3),
        ("<meta name=DC.date content=20210503>", MAY_3),
        (
            "<script type=application/ld+json>"
            '{"dateModified":"2022-01-01","datePublished":"2021-05-03"}</script>',
            MAY_3,
        ),
        ("<h1>Pools</h1><time datetime=2021-05-03>Monday</time>", MAY_3),
        ("<h1>Pools</h1><p>Updated 1 June 2022</p><p>Posted on May 3rd, 2021</p>", MAY_3),
        ("<p>3. Mai 2021</p><h1>Pools</h1>", MAY_3),
        ("<h1>Pools</h1><p>03.05.2021</p>", MAY_3),
        ("<h1>Pools</h1><p>2021年5月3日</p>", MAY_3),
        ("<h1>Pools</h1><p>05/23/2021</p>", date(2021, 5, 23)),
        ("<h1>Pools</h1><p>3 мая 2021</p>", MAY_3),
        ("<h1>Pools</h1><p>05/05/2021</p>", date(2021, 5, 5)),
        ("<h1>Pools</h1><p>05/03/2021</p>", None),
        ("<h1>Pools</h1><p>The great storm of 3 May 2021 emptied them.</p>", None),
        ("<meta name=date content=2021-02-30>", None),
    ],
)
def test_published(html, published):
    assert read_html(html + BODY, URL).published == published


@pytest.mark.parametrize(
    "line",
    [
        "<p>Published on 3 May 2021.</p>",
        "<footer>Posted <time datetime=2021-05-03>then</time>, and <time datetime=2022-01-01>later</time>",
    ],
)
def test_date_under_the_text(line):
    assert read_html(f"<h1>Pools</h1>{BODY * 3}{line}").published == MAY_3


def test_date_in_the_address():
    assert read_html(BODY, "http://shoreline.example/2021/05/03/pools").published == MAY_3


def test_links_come_once_in_page_order():
    html = (
        "<a href=/a rel=nofollow><img></a><a href=' /b ' rel='ugc NoFollow'>B</a><a href=/a>A</a><a>none</a>"
    )
    assert read_html(html).links == [Link("/a", "A"), Link("/b", "B", nofollow=True)]


def test_frames_are_links():
    assert read_html("<frameset><frame src=menu.html></frameset>").links == [Link("menu.html")]


@pytest.mark.parametrize(
    ("head", "base", "canonical"),
    [
        ("", URL, None),
        (
            "<base href=/v2/><link rel=Canonical href=p>",
            "http://shoreline.example/v2/",
            "http://shoreline.example/v2/p",
        ),
        ("<base href=//[><link rel=canonical href=javascript:x>", URL, None),
    ],
)
def test_base_and_canonical_addresses(head, base, canonical):
    document = read_html(head, URL)
    assert (document.base_url, document.canonical_url) == (base, canonical)


@pytest.mark.parametrize(
    ("head", "robots"),
    [
        ("<meta name=ROBOTS content='NoIndex, follow'>", {"noindex", "follow"}),
        (
            "<meta name=robots content=index><meta name=webmine content=none>",
            {"index", "noindex", "nofollow"},
        ),
        ("<meta name=robots content='max-image-preview: none'>", {"max-image-preview:none"}),
        ("<meta name=googlebot content=noindex>", set()),
    ],
)
def test_robots(head, robots):
    assert read_html(head).robots == robots


@pytest.mark.parametrize(
    ("html", "is_shell"),
    [
        ("<div id=root></div><script src=app.js></script>", True),
        (
            "<noscript>Turn it on.</noscript><app-root></app-root><script type=module src=a></script>",
            True,
        ),
        (f"<nav>{MENU}</nav><p id=x>Loading…</p><script>x.textContent = 'Hi'</script>", True),
        ("<div id=root></div>", False),
        ("<p>One sentence.</p><script src=menu.js></script>", False),
        ("<img src=a.png><script src=/analytics.js></script>", False),
        ("<div id=root></div><script type=application/ld+json>{}</script>", False),
        (f"{BODY}<div id=root></div><script src=app.js></script>", False),
    ],
)
def test_script_shell(html, is_shell):
    assert read_html(html).is_script_shell is is_shell


@pytest.mark.slow
def test_reading_imports_no_heavy_library():
    code = (
        "import sys; from webmine.pages.html import read_html; read_html(sys.stdin.read());"
        "print(*{'sklearn', 'scipy', 'pandas', 'scrapy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], input=styled_page(), capture_output=True, text=True)
    assert (run.returncode, run.stdout.strip()) == (0, "")
