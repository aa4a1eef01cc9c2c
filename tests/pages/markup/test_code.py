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


def numbered(pattern):
    return "".join(pattern.format(n=n, line=line) for n, line in enumerate(CODE.split("\n"), 9))


NUMBERS = numbered("{n}\n")
NUMBERED = {
    "pygments": numbered("<span class=linenos>{n}</span>{line}\n").join(
        ["<div class=highlight-python><div class=highlight><pre>", "</pre></div></div>"]
    ),
    "pygments table": f"<div class='language-python highlight'><table class=highlighttable><tr>"
    f"<td class=linenos>"
    f"<div class=linenodiv><pre>{NUMBERS}</pre></div><td class=code><pre><code>{CODE}</code></pre>"
    f"</table></div>",
    "hugo": numbered("<span class=line><span class=ln>{n}</span><span class=cl>{line}\n</span></span>").join(
        ["<pre class=chroma><code data-lang=python>", "</code></pre>"]
    ),
    "hugo styles": numbered("<span style='user-select:none'>{n}</span><span>{line}\n</span>").join(
        ["<pre><code class=language-python>", "</code></pre>"]
    ),
    "rouge": f"<pre><code class=language-python><table class=rouge-table><tr><td class='rouge-gutter gl'>"
    f"<pre class=lineno>{NUMBERS}</pre><td class=rouge-code><pre>{CODE}</pre></table></code></pre>",
    "prism": f"<pre class='line-numbers language-python'><button>Copy</button><code>{CODE}"
    f"<span class=line-numbers-rows>{numbered('<span></span>')}</span></code></pre>",
    "highlight.js": numbered(
        "<tr><td class=hljs-ln-numbers><div>{n}</div><td class=hljs-ln-code>{line}"
    ).join(["<pre><code class='hljs python'><table class=hljs-ln>", "</table></code></pre>"]),
    "github": numbered("<tr><td class=blob-num data-line-number={n}>{n}<td class=blob-code>{line}</td>").join(
        ["<table class=highlight data-tagsearch-lang=Python>", "</table>"]
    ),
    "hexo": f"<figure class='highlight python'><table><tr><td class=gutter>"
    f"<pre>{numbered('<span>{n}</span><br>')}"
    f"</pre><td class=code><pre>{numbered('<span class=line>{line}</span><br>')}</pre></table></figure>",
    "vitepress": f"<div class=language-python><pre><code>{CODE}</code></pre>"
    f"<div class=line-numbers-wrapper>{numbered('<span class=line-number>{n}</span><br>')}</div></div>",
    "unnamed table": f"<table><tr><td><pre>{NUMBERS}</pre><td><pre lang=python>{CODE}</pre></table>",
    "unnamed spans": numbered("<span class=k9>{n} </span>{line}\n").join(
        ["<pre class='brush: python'>", "</pre>"]
    ),
}


@pytest.mark.parametrize("page", [plain_page, styled_page])
@pytest.mark.parametrize("form", NUMBERED)
def test_code_has_its_language_and_no_line_numbers(page, form):
    document = read_page(page(f"{BODY}{NUMBERED[form]}<p>That is all that it takes.</p>"), markdown=True)
    assert f".\n{CODE}\n" in document.text
    assert f".\n\n```python\n{CODE}\n```\n\nThat" in document.markdown


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<pre><span class=mi>1</span> ebb\n<span class=mi>2</span> flood</pre>", "1 ebb\n2 flood"),
        ("<pre>count()</pre><pre class=line-numbers><code>1\n2\n3</code></pre>", "count()\n1\n2\n3"),
        ("<p><span class=linenum>1</span> Grey sea<br><span class=linenum>2</span> Sky", "1 Grey sea\n2 Sky"),
        ("<pre>a<br><br>b</pre>", "a\n\nb"),
    ],
)
def test_numbers_and_blank_lines_of_the_text_stay(html, text):
    assert read_page(html).text == text
