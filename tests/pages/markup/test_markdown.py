import numpy as np
import pytest

from tests.pages.sample_pages import PARAGRAPHS, plain_page
from webmine.pages.markup.parsing import parse_html
from webmine.pages.markup.structure import read_blocks
from webmine.pages.reading import read_page
from webmine.text.markdown import to_markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>A <b>b</b></h2><p>c<br>d</p>", "## A b\n\nc  \nd"),
        ("<p>a <b>b </b><i>c</i>, <code>d_*</code>.</p>", "a **b** *c*, `d_*`."),
        ('<a href="x (1)">a</a> <a href="javascript:go()">b</a>', "[a](http://example.org/x%20%281%29) b"),
        ("<ul><li>a<ol start=3><li>b<li>c</ol><li><p>d<p>e</ul>", "- a\n  3. b\n  4. c\n- d\n\n  e"),
        ("<blockquote><p>a<br>b</blockquote>", "> a  \n> b"),
        ("<pre>if x:\n    ```</pre>", "````\nif x:\n    ```\n````"),
        ("<code>if x:\n    y</code>", "```\nif x:\n    y\n```"),
        ("<table><tr><th>a<th>b<tr><td><td>c|d</table>", "| a | b |\n| --- | --- |\n|  | c\\|d |"),
        ("<table><tr><td><h1>a</h1><td><p>b<td><p>c</table>", "# a\n\nb\n\nc"),
        ("<p># a *b* &lt;script> snake_case<p>1. c", "\\# a \\*b\\* \\<script> snake_case\n\n1\\. c"),
    ],
)
def test_markdown(html, markdown):
    dom = parse_html(html)
    assert to_markdown(read_blocks(dom, np.ones(len(dom.texts), bool)), "http://example.org/") == markdown


def test_markdown_is_of_the_main_text_and_only_on_request():
    assert read_page(plain_page()).markdown is None
    assert read_page(plain_page(), markdown=True).markdown == "\n\n".join(["# Tide pools", *PARAGRAPHS])
