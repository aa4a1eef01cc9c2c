import random
import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.pages.filter.pages import CASINO, PARAGRAPHS, URL, filtered, lesson, text_of
from tests.pdfs import make_pdf
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import filter_html, filter_page


def first(html, selector):
    return LexborHTMLParser(html).css_first(selector)


def last_verdict(aside, profile):
    return filter_html(lesson(aside), URL, profile).verdicts[-1]


def test_the_box_goes_and_the_page_stays():
    page = filtered(lesson())
    assert first(page, "aside.box").text().strip() == "segment blocked"
    assert text_of(page).split("\n")[:-1] == ["Home", "Why volcanoes erupt", *PARAGRAPHS]


def test_one_word_costs_a_paragraph_but_many_the_article():
    once = text_of(filtered(lesson("", paragraphs=[*PARAGRAPHS[:3], "A casino.", PARAGRAPHS[3]])))
    assert once.split("\n")[2:] == [*PARAGRAPHS[:3], "segment blocked", PARAGRAPHS[3]]
    often = filtered(lesson("", paragraphs=[f"{text} Casino." for text in PARAGRAPHS[:3]] + PARAGRAPHS[3:]))
    assert text_of(often) == "Home\nsegment blocked"


def test_text_link_and_image_weights():
    aside = '<p>Lava, lava, ash <a href="/poker" title="bets">casino</a> <img src="a.png" alt="Lava"></p>'
    verdict = last_verdict(aside, Profile(("lava", "ash"), ("casino", "poker", "bet")))
    assert [weight.value for weight in verdict.weights] == [2, -3, 1]
    assert verdict.is_shown


@pytest.mark.parametrize(
    ("options", "is_shown"),
    [
        ({}, True),
        ({"threshold": 1}, False),
        ({"strict": True}, False),
        ({"strict": True, "threshold": -5}, False),
    ],
)
def test_threshold_and_strict_mode(options, is_shown):
    assert (
        last_verdict("<p>The Lava Casino</p>", Profile(("lava",), ("casino",), **options)).is_shown
        is is_shown
    )


def test_link_hiding_takes_only_the_link():
    aside = (
        '<p>Read <a href="/casino">this</a>, <a href="/a">the casino guide</a> or <a href="/b">that</a>.</p>'
    )
    box = first(filtered(lesson(aside), replace(CASINO, hide_links=True)), "aside")
    assert box.text().split() == ["Read", "this,", "or", "that."]
    assert [link.attributes["href"] for link in box.css("[href]")] == ["http://school.test/b"]


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Casino</title>",
        "<title>Volcanoes | Casinos</title>",
        '<meta name="description" content="casino"><link rel="canonical" href="/casino">',
        '<base href="/casino/"><a href="next">Next</a>',
        '<link rel="stylesheet" href="casino.css">',
        '<style>/* casino */ .casino::after{content:"casino";background:url(casino.png);font:casino}</style>',
        "<!-- casino --><script>casino()</script><template>casino</template>",
        '<div class="casino-box" id="bigCasino" data-casino="1" data-x="casino" title="casino">Hello</div>',
        '<img src="a.png" alt="Casino"><img src="casino.png"><img src="b.png" srcset="casino.png 2x">',
        '<a href="/casino"><img src="a.png"></a><map><area href="/a" alt="casino"></map>',
        '<input value="casino" placeholder="casino"><textarea>casino</textarea>',
        "<select><option>casino</option></select><select>casino</select>",
        "<svg><title>casino</title><text>big</text><text>casino</text></svg>",
        "<video>casino</video><iframe>casino</iframe><noscript>casino</noscript><canvas>casino</canvas>",
        "<ruby>a<rt>casino</rt></ruby><casino-box>Hello</casino-box>",
        '<p hidden>casino</p><p style="display:none">casino</p>',
        "<p>ca<b>si</b>no</p><p>&#99;asino</p>",
        "<span>news</span><span>casino</span>",
        "<table><caption>casino</caption><tr><td>a</td><td>casino</td></tr></table>",
    ],
)
@pytest.mark.parametrize("place", ["aside", "head"])
def test_the_word_is_nowhere(markup, place):
    page = filtered(lesson(**{"aside": "", place: markup}))
    assert "casino" not in (page + text_of(page)).lower()
    assert all(paragraph in page for paragraph in PARAGRAPHS)


def test_a_word_inside_another_is_left_alone():
    page = filtered(lesson('<p><b>Sus</b>sex <a href="/essex">Middlesex</a></p>'), Profile(unlike=("sex",)))
    assert text_of(page).endswith("Sussex Middlesex")


@pytest.mark.parametrize(
    ("profile", "placeholder"),
    [
        (replace(CASINO, placeholder="<b>Gone</b>"), "<b>Gone</b>"),
        (replace(CASINO, placeholder="No casinos here"), "segment blocked"),
        (Profile(unlike=("casino", "blocks")), "•••"),
    ],
)
def test_the_placeholder_is_text_and_names_no_unliked_term(profile, placeholder):
    assert first(filtered(lesson(), profile), "aside").text().strip() == placeholder


def test_nothing_runs():
    aside = (
        '<p onclick="run()">Hi <a href=" JaVa\tscript:run()">a</a> <a href="data:text/html,run()">b</a></p>'
        '<img src=x onerror="run()"><svg onload="run()"><script>run()</script>'
        '<a href="javascript:run()">c</a>'
        '<set attributeName="href" to="javascript:run()"/></svg><iframe srcdoc="run()"></iframe>'
        '<object data="run()"></object><form action="javascript:run()">'
        '<button formaction="run()">d</button></form>'
        "<math><style><img src=x onerror=run()></style></math>\x1b[2J"
    )
    head = '<meta http-equiv="refresh" content="0;url=run()"><style>a{background:url(javascript:run)}</style>'
    page = filtered(
        lesson(aside, head).replace("<body>", '<body onload="run()" background="javascript:run()">')
    )
    assert not re.search(r"run\b(?!ny)|<script|\x1b", page, re.I)
    assert "default-src 'none'" in first(page, "meta[http-equiv]").attributes["content"]


def test_addresses_resolve_and_styles_stay():
    head = '<link rel="stylesheet" href="../a.css"><style>@import "b.css"; p>b{background:url(c.png)}</style>'
    aside = (
        '<p style="color:red"><a href="?p=2">Next</a> <a href="#top">Top</a>'
        '<img src="d.png" srcset="e.png 2x">'
        '<img data-src="/f.png"><svg viewBox="0 0 9 9"><path d="M0 0h9"/></svg></p>'
    )
    page = filtered(lesson(aside, head))
    for expected in (
        'href="http://school.test/a.css"',
        '@import url("http://school.test/earth/b.css"); p>b{background:url("http://school.test/earth/c.png")}',
        f'<p style="color:red"><a href="{URL}?p=2">Next</a> <a href="#top">',
        'src="http://school.test/earth/d.png" srcset="http://school.test/earth/e.png 2x"',
        ' src="http://school.test/f.png"',
        '<svg viewBox="0 0 9 9"><path d="M0 0h9">',
    ):
        assert expected in page


def test_names_and_addresses_still_work_without_the_word():
    html = lesson('<p class="casino"><a href="next">Next</a></p>', "<style>.casino{color:red}</style>")
    page = filtered(html, url="http://school.test/casino/")
    assert f".{first(page, 'aside p').attributes['class']}{{color:red}}" in page
    assert unquote(first(page, "aside a").attributes["href"]) == "http://school.test/casino/next"
    assert "casino" not in page


def test_a_table_keeps_its_cells():
    row = f"<tr><td>{PARAGRAPHS[0]}</td><td>A casino</td><td>{PARAGRAPHS[1]}</td></tr>"
    cells = LexborHTMLParser(filtered(f"<table>{row}</table>")).css("td")
    assert [cell.text().strip() for cell in cells] == [PARAGRAPHS[0], "segment blocked", PARAGRAPHS[1]]


def test_text_and_pdf_go_by_paragraph():
    page = filter_page(b"Lava <b>flows</b>.\n\nA casino.\n\nAsh falls.", URL, "text/plain", CASINO).html
    assert text_of(page) == "Lava <b>flows</b>.\nsegment blocked\nAsh falls."
    assert text_of(filter_page(make_pdf(["A casino."]), URL, "", CASINO).html) == "segment blocked"


@pytest.mark.parametrize(
    "html", ["", "<frameset><frame src=casino></frameset>", "<img alt=casino>", "<a href=casino>"]
)
def test_pages_without_text(html):
    assert "casino" not in filtered(html)


def tag_soup(rng):
    tags = "div p a b span li ul table tr td h2 aside pre button label details summary select svg object form"
    leaves = [
        "<br>",
        '<img src="a.png">',
        '<img alt="casino">',
        '<a href="/casino">',
        '<a href="/x">',
        " casino ",
    ]
    parts = []
    for number in range(rng.randrange(80)):
        tag, words = rng.choice(tags.split()), f" w{number}x " + "lava " * rng.choice([0, 2, 60])
        parts.append(rng.choice([f"<{tag}>", f"<{tag}>", f"</{tag}>", words, words, rng.choice(leaves)]))
    return "".join(parts)


@pytest.mark.parametrize("hide_links", [False, True])
@pytest.mark.slow
def test_in_any_markup_what_is_blocked_is_gone_and_what_is_shown_is_there(hide_links):
    rng = random.Random(0)
    for _ in range(100):
        html = tag_soup(rng)
        page = filter_html(html, URL, replace(CASINO, hide_links=hide_links))
        assert "casino" not in page.html, html
        for verdict in page.verdicts:
            for word in re.findall(r"w\d+x", verdict.text) if not verdict.hidden_links else ():
                assert (word in page.html) is verdict.is_shown, html
