import numpy as np
import pytest

from tests.pages.sample_pages import BODY, PARAGRAPHS, plain_page, styled_page
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.structure import read_blocks
from webmine.pages.reading import read_page
from webmine.text.markdown import to_markdown
from webmine.text.outline import blocks_of

either_page = pytest.mark.parametrize("page", [plain_page, styled_page])
LAST = "<p>The walk back along the cliff takes about an hour, and longer when the path is wet.</p>"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>A <b>b</b></h2><p>c<br>d</p>", "## A b\n\nc  \nd"),
        ("<p>a <b>b </b><i>c</i>, <code>d_*</code>.</p>", "a **b** *c*, `d_*`."),
        ('<a href="x (1)">a</a> <a href="javascript:go()">b</a>', "[a](http://example.org/x%20%281%29) b"),
        ("<ul><li>a<ol start=3><li>b<li>c</ol><li><p>d<p>e</ul>", "- a\n\n  3. b\n  4. c\n- d\n\n  e"),
        ("<blockquote><p>a<br>b</blockquote>", "> a  \n> b"),
        ("<blockquote><p>a<p>b</blockquote><blockquote>c</blockquote>", "> a\n>\n> b\n\n> c"),
        ("<a href=/a>See <code>b</code></a>", "[See `b`](http://example.org/a)"),
        ("<pre>if x:\n    ```</pre>", "````\nif x:\n    ```\n````"),
        ("<code>if x:\n    y</code>", "```\nif x:\n    y\n```"),
        ("<table><tr><th>a<th>b<tr><td><td>c|d</table>", "| a | b |\n| --- | --- |\n|  | c\\|d |"),
        ("<table><tr><td><h1>a</h1><td><p>b<td><p>c</table>", "# a\n\nb\n\nc"),
        ("<p># a *b* &lt;script> snake_case<p>1. c", "\\# a \\*b\\* \\<script> snake_case\n\n1\\. c"),
        ("<b>Note:</b>wet. Look!<a href=/a>b</a>", "**Note**:wet. Look\\![b](http://example.org/a)"),
    ],
)
def test_markdown(html, markdown):
    dom = parse_html(html)
    assert to_markdown(read_blocks(dom, np.ones(len(dom.texts), bool)), "http://example.org/") == markdown


def test_markdown_is_of_the_main_text_and_only_on_request():
    assert read_page(plain_page()).markdown is None
    assert read_page(plain_page(), markdown=True).markdown == "\n\n".join(["# Tide pools", *PARAGRAPHS])


def read(html):
    document = read_page(html, markdown=True)
    assert blocks_of(document.text, document.outline) == document.blocks
    return document


@pytest.mark.parametrize(
    "struck",
    [
        *(f"<{tag}>£40</{tag}>" for tag in ("del", "s", "strike")),
        "<span style='color: red; TEXT-DECORATION: underline line-through'>£40</span>",
        "<span style='text-decoration-line:line-through'>£40</span>",
        "<span class='text-sm line-through'>£40</span>",
        "<span class=c3>£40</span><style>a{top:0}.c2,p .c3{top:0;text-decoration:line-through}</style>",
    ],
)
def test_struck_text_is_only_in_markdown(struck):
    document = read(f"<p>It costs {struck} <ins>£25</ins> a night.</p>")
    assert document.text == document.segments[0].text == "It costs £25 a night."
    assert document.markdown == "It costs ~~£40~~ £25 a night."


@pytest.mark.parametrize(
    ("html", "text", "markdown"),
    [
        ("<p><s>Go.</s> Stay <s>now</s>.", "Stay.", "~~Go.~~ Stay ~~now~~."),
        ("<p>At <del>9</del><ins>12</ins>", "At 12", "At ~~9~~12"),
        (
            "<del><p>a</p><h2>b</h2></del><p>c<p><s>d <b>e</b></s>",
            "c",
            "~~a~~\n\n## ~~b~~\n\nc\n\n~~d~~ ~~**e**~~",
        ),
        ("<ol><li>a<li><s>b</s><li>c</ol>", "a\nc", "1. a\n2. ~~b~~\n3. c"),
        (
            "<table><tr><th>a<th>b<tr><td><s>c</s><td>d</table>",
            "a\tb\n\td",
            "| a | b |\n| --- | --- |\n| ~~c~~ | d |",
        ),
        ("<s style='text-decoration: none'>a</s>", "a", "a"),
        ("<style>.x:hover{text-decoration:line-through}</style><p class=x>a", "a", "a"),
    ],
)
def test_what_is_struck_keeps_its_place(html, text, markdown):
    document = read(html)
    assert (document.text, document.markdown) == (text, markdown)


@either_page
@pytest.mark.parametrize(
    "picture",
    [
        "<p><img src=crab.png alt='A crab'></p>",
        "<img src=crab.png alt='A crab'>",
        "<figure><a href=/big><img src=crab.png alt='A crab'></a><figcaption>Shy</figcaption></figure>",
        "<div><img src='data:image/gif;base64,R0' data-src=crab.png alt='A crab'></div>",
        "<p><img src=blank.gif alt='A crab'><noscript><img src=crab.png alt='A crab'></noscript></p>",
        "<picture><source srcset=c.webp><img srcset='crab.png 1x, big.png 2x' alt='A crab'></picture>",
    ],
)
def test_a_picture_is_only_in_markdown(page, picture):
    others = (
        "<div class=ad><img src=a.png alt=Dice></div><img src=b.gif alt=Count width=1><img src=c.png alt=''>"
    )
    document = read("<img src=logo.png alt=Logo>" + page(BODY + picture + LAST + others))
    assert f"{PARAGRAPHS[-1]}\n\n![A crab](crab.png)\n\n" in document.markdown
    assert document.markdown.count("![") == 1 and "crab" not in document.text


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p><b>Press <img src=k.png alt=Go> twice</b>", "**Press** ![Go](k.png) **twice**"),
        (
            "<ul><li><img src=k.png alt=Go>a<li>b<p><img src=k.png alt=[]></ul>",
            "- ![Go](k.png) a\n- b\n\n  ![\\[\\]](k.png)",
        ),
        ("<p><img src=k.png alt=Go></p><h1>a</h1>", "![Go](k.png)\n\n# a"),
    ],
)
def test_a_picture_keeps_its_place(html, markdown):
    assert read(html).markdown == markdown


def test_an_edit_takes_the_pictures_after_it():
    document = read("<p>One</p><p>Two</p><img src=k.png alt=Go>")
    assert to_markdown(document.with_text("Two").blocks) == "Two"


@either_page
@pytest.mark.parametrize(
    "box",
    [
        "<div class='admonition warning'><p class=admonition-title>Warning</p><p>{}</p></div>",
        "<div class=warning><h3 class=title>Warning</h3><p>{}</p></div>",
        "<details class=warning open><summary>Warning</summary><p>{}</p></details>",
        "<div class='theme-admonition alert alert--warning'><div class=admonitionHeading_G>Warning</div>"
        "<div class=admonitionContent_B><p>{}</p></div></div>",
        "<div class='markdown-alert markdown-alert-warning'><p class=markdown-alert-title>Warning<p>{}</div>",
        "<aside class='starlight-aside starlight-aside--caution'><p>Warning</p><p>{}</p></aside>",
        "<aside role=note><p>Warning</p><p>{}</p></aside>",
    ],
)
def test_a_warning_is_set_apart(page, box):
    words = "The tide comes in faster than you can walk."
    lines = read(page(BODY + box.format(words) + LAST)).markdown.splitlines()
    assert [line.lstrip("># ") for line in lines if line.startswith("> ")] == ["Warning", words]
