import pytest

from tests.pages.sample_pages import BODY, PARAGRAPHS, plain_page, styled_page
from webmine.pages.document import Image, Link
from webmine.pages.html import build_document, find_layout, read_html
from webmine.pages.markup.parsing import parse_html

either_page = pytest.mark.parametrize("page", [plain_page, styled_page])


def segment_with(word, html):
    (segment,) = [segment for segment in read_html(html).segments if word in segment.text]
    return segment


@either_page
def test_paragraphs_fuse_and_stay_apart_from_the_furniture(page):
    article = segment_with("Limpets", page())
    assert article.is_content
    assert article.text.endswith("\n".join(PARAGRAPHS))
    assert not segment_with("Imprint", page()).is_content


def test_a_long_article_and_a_long_list_are_one_segment_each():
    items = "".join(f"<li><a href=/{n}>Walk {n}</a></li>" for n in range(30))
    html = plain_page(f"{BODY * 6}<ul>{items}</ul>")
    assert segment_with("Limpets", html).text.count("Limpets") == 6
    assert segment_with("Walk", html).text.count("Walk") == 30


@either_page
@pytest.mark.parametrize("box", ["aside", "div", "div class=ad", "p class=sponsored", "section"])
def test_a_box_inside_an_article_is_its_own_segment(page, box):
    offer = "Play at the casino tonight, and win more than you ever dreamed of."
    html = page(f"{BODY}<{box}>{offer}</{box.split()[0]}>{BODY.replace('e', 'a')}")
    assert segment_with("casino", html).text == offer


def test_a_segment_has_its_links_images_and_place():
    box = '<aside id="offer"><img src="/i/big%20win.png?w=2" alt=Dice><a href=/go title=Go>Play</a></aside>'
    segment = segment_with("Play", plain_page(BODY + box))
    assert segment.links == [Link("/go", "Play", "Go")]
    assert segment.images == [Image("Dice", "", "big win.png")]
    assert segment.path.startswith("#offer")


@either_page
@pytest.mark.parametrize(
    "after", ["", "<p>The walk back along the cliff takes about an hour, if it is dry.</p>"]
)
def test_a_banner_is_a_span_without_text(page, after):
    dom = parse_html(page(BODY + '<div class="ad"><a href="/go"><img alt="casino"></a></div>' + after))
    (banner,) = [span for span in find_layout(dom).spans if span.images]
    assert (len(banner.texts), len(banner.links), dom.classes[banner.container]) == (0, 1, "ad")


def test_a_picture_in_an_article_is_listed_with_it():
    assert segment_with("Limpets", styled_page(f"{BODY}<p><img alt=Crab></p>")).images == [Image("Crab")]


def test_a_span_left_out_is_nowhere_in_the_document():
    dom = parse_html(plain_page(f'{BODY}<div>Try the <a href="/casino">casino</a> tonight.</div>'))
    layout = find_layout(dom)
    assert "casino" in build_document(layout).text
    without = [n for n, span in enumerate(layout.spans) if any("casino" in dom.texts[t] for t in span.texts)]
    document = build_document(layout, without=without)
    assert "casino" not in repr(document)
    assert document.text.endswith("\n".join(PARAGRAPHS))
