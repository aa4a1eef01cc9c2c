import json

import pytest

from tests.pages.sample_pages import BODY, PARAGRAPHS, styled_page
from webmine.pages.reading import read_page

SHELL = "<div id=root></div><footer>Imprint</footer><script src=app.js></script>"


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize("body", ["\n\n".join(PARAGRAPHS), BODY])
@pytest.mark.parametrize("page", [SHELL, styled_page(f"<p>{PARAGRAPHS[0]}</p>")])
def test_a_body_that_the_page_does_not_show_is_the_main_text(body, page):
    article = {"@type": "NewsArticle", "headline": "Pools &amp; tides", "articleBody": body}
    document = read_page(script({"@graph": [article]}) + page, markdown=True)
    assert document.text.split("\n") == ["Pools & tides", *PARAGRAPHS]
    assert document.markdown.startswith("# Pools & tides\n\nTide pools form")
    assert not document.is_script_shell


@pytest.mark.parametrize(
    ("data", "page"),
    [
        (script({"articleBody": " ".join(PARAGRAPHS)}), styled_page()),
        (script({"articleBody": " ".join(PARAGRAPHS), "isAccessibleForFree": "False"}), SHELL),
        (script([{"articleBody": paragraph} for paragraph in PARAGRAPHS]), SHELL),
        (script({"articleBody": ["not", "text"]}), SHELL),
        ('<script type="application/ld+json">{"articleBody": "cut off</script>', SHELL),
    ],
    ids=["shown", "paid for", "a list of articles", "not text", "broken"],
)
def test_otherwise_the_page_is_read_as_it_is(data, page):
    assert read_page(data + page).text == read_page(page).text
