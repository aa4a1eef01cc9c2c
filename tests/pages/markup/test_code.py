import pytest

from tests.pages.sample_pages import BODY, plain_page, styled_page
from webmine.pages.reading import read_page

LINES = [(0, "def f():"), (4, "if x:"), (8, "go()")]
CODE = "\n".join(" " * indent + line for indent, line in LINES)


def lines(pattern, space=" "):
    return "".join(pattern.format(space * indent, line) for indent, line in LINES)


@pytest.mark.parametrize("page", [plain_page, styled_page])
@pytest.mark.parametrize(
    "listing",
    [
        f"<pre>{CODE}</pre>",
        f"<div style='white-space: pre-wrap'>{CODE}</div>",
        f"<pre>{lines('<div><span></span><span>{}</span><span></span><b>{}</b></div>')}</pre>",
        f"<pre><code>{lines('<span><span>{}</span><span>{}</span><br></span>')}</code></pre>",
        f"<div class=fragment>{lines('<div class=line>{}<span>{}</span></div>')}</div>",
        f"<div style='white-space: pre'>{lines('<div><span>{}</span><span>{}</span></div>')}</div>",
        "<div class=code>" + lines("\n  {}{}<br>", "&nbsp;") + "</div>",
        f"<p><tt>{lines('{}{}<br>', '&nbsp;')}</tt></p>",
        f"<table class=highlight>{lines('<tr><td class=number><td>{}{}')}</table>",
    ],
)
def test_code_keeps_its_indentation_however_it_is_marked_up(page, listing):
    document = read_page(page(f"{BODY}{listing}<p>That is all that it takes.</p>"), markdown=True)
    assert f"\n{CODE}\n" in document.text
    assert f"\n```\n{CODE}\n```\n" in document.markdown


@pytest.mark.parametrize(
    "html",
    [
        "<div class=highlight>\n    <p>\n      One</p>\n    <p>Two</p></div>",
        "<div><p>&nbsp;&nbsp;&nbsp;&nbsp;One</p><p>&nbsp;&nbsp;&nbsp;&nbsp;Two</p></div>",
    ],
)
def test_prose_is_not_taken_for_code(html):
    assert read_page(html, markdown=True).markdown == "One\n\nTwo"
