from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import filter_html
from webmine.pages.markup.parsing import parse_html

URL = "http://school.test/earth/volcanoes.html"
CASINO = Profile(unlike=("casino",))
PARAGRAPHS = [
    "Magma is lighter than the rock round it, so it rises and gathers in a chamber below the mountain. "
    "Gas is dissolved in it, as in a closed bottle of lemonade, and waits for the pressure to fall.",
    "Near the surface the gas forms bubbles. Runny magma lets them go and pours out gently as lava, "
    "which may flow for many miles before it cools and hardens into dark basalt.",
    "Sticky magma holds its bubbles until it bursts into ash. Such eruptions are the dangerous ones, "
    "since hot clouds race down the slopes faster than any car can drive.",
    "Scientists watch for small earthquakes and for swelling ground. Both are signs that fresh magma "
    "is on its way up, and they often give people some days in which to leave.",
]
OFFER = '<h3>Feeling lucky?</h3><p>Free spins at the best casinos.</p><p><a href="/offer">Play now</a></p>'


def lesson(aside=OFFER, head="<title>Volcanoes</title>", paragraphs=PARAGRAPHS, menu=""):
    article = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f'<!doctype html><html><head>{head}</head><body><nav><a href="/">Home</a> {menu}</nav>'
        f'<article><h1>Why volcanoes erupt</h1>{article}</article><aside class="box">{aside}</aside>'
        "</body></html>"
    )


def filtered(html, profile=CASINO, url=URL):
    return filter_html(html, url, profile).html


def text_of(html):
    return parse_html(html).text_of(0)
