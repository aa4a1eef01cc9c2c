from datetime import date

import pytest

from tests.pages.sample_pages import BODY
from webmine.pages.html import read_html

CHANGED, FIRST = "<time datetime=2023-08-09>then</time>", "<time datetime=2018-02-20>at first</time>"


@pytest.mark.parametrize(
    "line",
    [
        f"<time itemprop=dateModified datetime=2023-08-09>9 August 2023</time> {FIRST}",
        f"<time class=updated datetime=2023-08-09></time>{FIRST}",
        f"<span itemprop=dateModified>{CHANGED}</span> {FIRST}",
        f"Last updated: {CHANGED} · Published {FIRST}",
        f"<dl><dt>Modified</dt><dd>{CHANGED}</dd><dt>Written</dt><dd>{FIRST}</dd></dl>",
        "<dl><dt>Revised</dt><dd>9 August 2023</dd><dt>Written</dt><dd>20 February 2018</dd></dl>",
        "Updated on August 9, 2023 | Published on February 20, 2018",
        "Aktualisiert am 09.08.2023, erschienen am 20.02.2018",
        "<span class=date-modified>2023-08-09</span> <span>2018-02-20</span>",
        "20 February 2018 (updated 9 August 2023)",
        "<time class='published updated' datetime=2018-02-20>then</time>",
    ],
)
def test_the_day_of_a_change_is_not_the_day_of_publication(line):
    assert read_html(f"<h1>Pools</h1><div>{line}</div>{BODY}").published == date(2018, 2, 20)


@pytest.mark.parametrize("example", ["<pre>SELECT '2018-02-20';</pre>", "<p><code>2018-02-20</code></p>"])
def test_a_date_in_an_example_of_code_does_not_date_the_page(example):
    assert read_html(f"<h1>Pools</h1>{example}{BODY}").published is None
