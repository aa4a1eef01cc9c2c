import random
import re

import numpy as np
import pytest

from webmine.outcomes import NotRead, Outcome
from webmine.pages.html import build_document, find_layout
from webmine.pages.markup.parsing import MAX_DEPTH, MAX_ELEMENTS, parse_html
from webmine.pages.markup.structure import read_blocks
from webmine.store.packing import pack, unpack_outline
from webmine.text.blocks import to_text
from webmine.text.markdown import to_markdown
from webmine.text.outline import blocks_of

TAGS = "div p a b span ul ol li table tr td pre code h1 h2 nav aside footer main form blockquote x-y o:p time"
ATTRIBUTES = ["", "", " href=/x", " href", " href=//[", " class", " class=ad", " id=a", " hidden", " start=²"]
ODDITIES = [
    "<br>",
    "<img src=a.png>",
    "<img>",
    " ",
    "\n",
    "\xa0",
    "\0",
    "<!-- c -->",
    "<script>s</script>",
    "`|*",
]


def tag_soup(seed):
    chance = random.Random(seed)
    parts = []
    for number in range(chance.randrange(250)):
        tag = chance.choice(TAGS.split())
        opening = f"<{tag}{chance.choice(ATTRIBUTES)}>"
        parts.append(chance.choice([opening, opening, f"</{tag}>", f"w{number};", chance.choice(ODDITIES)]))
    return "".join(parts)


def words(text):
    return re.findall(r"w\d+;", text)


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.slow
def test_any_markup_is_read_and_nothing_is_lost(seed):
    html = tag_soup(seed)
    dom = parse_html(html)
    for element in range(1, len(dom.tags)):
        parent = dom.parent[element]
        assert dom.nodes[element].parent.mem_id == dom.nodes[parent].mem_id
        assert parent < element < dom.end[element] <= dom.end[parent]
        assert words(dom.text_of(element)) == words(dom.nodes[element].text())

    layout = find_layout(dom, "http://example.org/")
    assert [text for span in layout.spans for text in span.texts] == list(range(len(dom.texts)))
    assert sorted(link for span in layout.spans for link in span.links) == dom.link_elements
    assert sorted(image for span in layout.spans for image in span.images) == dom.image_elements

    document = build_document(layout)
    assert sorted(words("".join(segment.text for segment in document.segments))) == sorted(words(html))
    content = "".join(segment.text for segment in document.segments if segment.is_content)
    assert words(document.text) == words(content) == words(to_markdown(document.blocks).replace("*", ""))
    assert blocks_of(document.text, unpack_outline(pack(document.outline))) == document.blocks
    some = np.random.default_rng(seed).random(len(dom.texts)) < 0.7
    assert to_text(read_blocks(dom, some)) == dom.join_texts(some)
    assert bool(document.text) == bool(dom.texts)
    for segment in document.segments:
        assert set(words(segment.text)) <= set(words(dom.tree.css_first(segment.path).text()))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a</p>\n   <pre><b>x</b>\n  <b>y</b></pre>", "a\nx\n  y"),
        ("<pre>  <b>x</b> <b>y</b></pre>", "  x y"),
        ("<pre><div>if x:</div><div>  <b>y</b></div></pre>", "if x:\n  y"),
        ("<pre><div>if x:</div><div><i>  </i><b>y</b></div></pre>", "if x:\n  y"),
        ("<div style='white-space: pre'>if x:\n  y</div>", "if x:\n  y"),
        ("<p>a</p><code>if x:\n  y</code><p>b <code>c\n  d</code></p>", "a\nif x:\n  y\nb c d"),
        ("<pre>a<br>  b</pre>", "a\n  b"),
        ("\ufeff<p> a \n b&nbsp;c </p>", "a b c"),
        ("<ruby>潮<rt>しお</rt></ruby>だまり", "潮だまり"),
        ("<button>One</button><button>Two</button>", "One Two"),
    ],
)
def test_white_space(html, text):
    assert parse_html(html).text_of(0) == text


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div>" * (MAX_DEPTH + 1), "nested"),
        ("<div>" * 200_000, "nested"),
        ("<b id=1><i>" * 100_000, "nested"),
        ("<ul><li>" * 100_000, "nested"),
        ("<br>" * (MAX_ELEMENTS + 1), "elements"),
    ],
    ids=["just too deep", "far too deep", "formatting", "lists", "too many"],
)
@pytest.mark.slow
def test_pages_past_the_limits_are_refused(html, cause):
    with pytest.raises(NotRead, match=cause) as refusal:
        parse_html(html)
    assert refusal.value.outcome == Outcome.TOO_LARGE


def test_deep_page_within_the_limit():
    assert parse_html("<div>" * MAX_DEPTH + "deep").texts == ["deep"]


@pytest.mark.parametrize("row", ["<li>x", "<tr><td><font>x", "<li><span>x</li>", "<svg><g/></svg><p>x"])
@pytest.mark.slow
def test_tags_that_the_parser_closes_are_not_nesting(row):
    assert len(parse_html("<table>" * row.startswith("<tr") + row * 21_000).texts) == 21_000
