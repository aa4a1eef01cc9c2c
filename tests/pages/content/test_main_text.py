import pydoc
import textwrap
from pathlib import Path

import pytest

from tests.pages.sample_pages import BODY, MENU, PARAGRAPHS, plain_page, styled_page
from webmine.pages.content.main_text import is_plain
from webmine.pages.html import read_html
from webmine.pages.markup.dom_blocks import find_blocks
from webmine.pages.markup.parsing import parse_html

either_page = pytest.mark.parametrize("page", [plain_page, styled_page])


def text_of(html):
    return read_html(html).text


def test_the_two_sample_pages_take_different_ways():
    assert is_plain(find_blocks(parse_html(plain_page())))
    assert not is_plain(find_blocks(parse_html(styled_page())))


@either_page
def test_main_text_is_the_paragraphs_and_none_of_the_furniture(page):
    assert text_of(page()).removeprefix("Tide pools\n").splitlines() == PARAGRAPHS


@either_page
def test_page_wrapped_in_one_form(page):
    assert text_of(f'<form id="aspnetForm">{page()}</form>').endswith("\n".join(PARAGRAPHS))


@either_page
def test_code_keeps_its_indentation(page):
    code = "<pre><span>def</span> <span>f</span>():\n    <span>if</span> x:\n\n        return 1\n</pre>"
    assert "\ndef f():\n    if x:\n\n        return 1\n" in text_of(
        page(BODY + code + BODY.replace("e", "a"))
    )


@either_page
def test_inline_code_stays_in_its_sentence(page):
    sentence = "<p>Call <code>free()</code> once for each <code>malloc</code>, and never twice in a row.</p>"
    assert "Call free() once for each malloc, and never twice in a row." in text_of(page(sentence + BODY))


@either_page
def test_script_and_style_are_not_words(page):
    extras = "<script>var secret</script><style>.secret{}</style><template>secret</template><!-- secret -->"
    document = read_html(page(BODY + extras))
    assert "secret" not in document.text + "".join(segment.text for segment in document.segments)


@either_page
@pytest.mark.parametrize("hiding", ["hidden", 'style="display: none"'])
def test_hidden_text_is_not_main_text(page, hiding):
    hidden = (
        f"<p {hiding}>Secret words, written for search engines only, are repeated here at some length.</p>"
    )
    assert "Secret" not in text_of(page(BODY + hidden))


@either_page
@pytest.mark.parametrize("tag", ["pre", "textarea"])
def test_a_document_in_one_preformatted_element(page, tag):
    judgment = "PETITIONER:\n  A\n\nJUDGMENT:\n" + "  The appeal is allowed with costs.\n" * 60
    assert judgment.strip() in text_of(page(f"<form><{tag}>{judgment}</{tag}></form>"))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("One sentence.", "One sentence."),
        ("<nav><a href=/>Home</a></nav><p>One sentence.</p><footer>Imprint</footer>", "One sentence."),
        (f"<div>no full stop here</div><ul>{MENU}</ul>", "no full stop here"),
        ("<p>Words.</p><a href=/1>one</a> | <a href=/2>two</a>", "Words."),
        ("<p>Words. <a href=/1>next page</a></p>", "Words. next page"),
        (
            "<p>See <a href=/1>the long chapter on tides</a>.</p><p>Or not.</p>",
            "See the long chapter on tides.\nOr not.",
        ),
        ("<p>Same.</p><p>Same.</p><div>© 2020 Shoreline</div>", "Same.\nSame."),
        ("<header>Shoreline</header><article><header><h1>Pools</h1></header>Wet.</article>", "Pools\nWet."),
        ("<div class=has-sidebar><p>Words.</p></div>", "Words."),
        (
            "<section id=cookies><h2>Cookies</h2>Bake them.</section><p>Eat them all.</p>",
            "Cookies\nBake them.\nEat them all.",
        ),
        (f"<h1>Pools</h1><p>Wet.</p><h3>See also</h3><ul>{MENU}</ul>", "Pools\nWet."),
        (f"<h1>Index</h1><ul>{MENU}</ul>", "Index\nHome\nCoasts\nRivers\nContact"),
        ("<a href=/1>only a link</a>", "only a link"),
        ("<footer>only a footer</footer>", "only a footer"),
        ("<div>one</div><div>two<br>three</div><ul><li>four<li>five</ul>", "one\ntwo\nthree\nfour\nfive"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a\tb\nc\td"),
        ("<p>un<b>break</b>able</p>", "unbreakable"),
        ("<p>潮だまりは岩の間にできる。</p>", "潮だまりは岩の間にできる。"),
        ("", ""),
    ],
)
def test_short_pages(html, text):
    assert text_of(html) == text


def test_pydoc_page():
    text = " ".join(text_of(pydoc.html.page("textwrap", pydoc.html.document(textwrap))).split())
    for function in (textwrap.dedent, textwrap.fill, textwrap.shorten):
        assert " ".join(function.__doc__.split()) in text


def test_python_documentation_page():
    path = Path("/usr/share/doc/python3.11/html/c-api/memory.html")
    if not path.exists():
        pytest.skip("install python3.11-doc")
    document = read_html(path.read_text(encoding="utf-8"))
    assert document.title == "Memory Management"
    assert "Memory management in Python involves a private heap" in document.text
    assert "void *PyMem_RawMalloc(size_t n)" in document.text
    for furniture in ("Previous topic", "Report a Bug", "Please donate", "¶"):
        assert furniture not in document.text


@either_page
@pytest.mark.parametrize(
    "name",
    [
        *("layout with-aside", "hasSidebar", "no-ads", "ad-free", "sidebar-layout", "content-sidebar-wrap"),
        *("layout--sidebar", "category-social", "share-price-history", "next-to-nav", "comments-enabled"),
    ],
)
@pytest.mark.parametrize("wrapped", [slice(1, 4), slice(0, 5), slice(2, 3), slice(2, 5)])
def test_a_word_inside_a_class_makes_no_furniture(page, name, wrapped):
    parts = [f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS]
    parts[wrapped] = [f"<div class='{name}'>", *parts[wrapped], "</div>"]
    sidebar = (
        "<div class=sidebar-right>"
        "<p>Our trust has looked after this coast for over sixty years now.</p></div>"
    )
    text = text_of(page(f"<main>{''.join(parts)}</main>") + sidebar)
    assert text.removeprefix("Tide pools\n").splitlines() == PARAGRAPHS


POSTS = {
    "phpbb": "<div class=post><dl class=postprofile><dt><a href=/member/{n}>{name}</a>"
    "<dd>Joined: 4 May 2011</dl>"
    "<div class=postbody><p class=author>{day}</p><div class=content>{words}</div></div></div>",
    "xenforo": "<article class=message><div class=message-user><h4>"
    "<a class=username href=/m/{n}>{name}</a></h4>"
    "<dl><dt>Joined<dd>4 May 2011</dl></div><div class=message-main><header><a href=/p/{n}>"
    "<time>{day}</time></a>"
    "</header><div class=bbWrapper>{words}</div></div></article>",
    "answers": "<div class=answer><div class=prose><p>{words}</p></div><div class=signature><div>{day}</div>"
    "<div><a href=/users/{n}>{name}</a></div></div></div>",
}


@either_page
@pytest.mark.parametrize("form", POSTS)
def test_posts_keep_their_author_and_date(page, form):
    posts = [
        {"n": n, "name": f"walker{n}", "day": f"{n + 10} March 2023", "words": words}
        for n, words in enumerate(PARAGRAPHS)
    ]
    lines = text_of(page("".join(POSTS[form].format(**post) for post in posts))).splitlines()
    assert {post[part] for post in posts for part in ("name", "day", "words")} <= set(lines)


def test_a_plain_list_of_headlines_is_the_main_text():
    headlines = [f"Storm number {n} reaches the coast" for n in range(20)]
    rows = "".join(f"<div><a href=/{n}>{line}</a></div>" for n, line in enumerate(headlines))
    assert text_of(f"<p>Today's news.</p>{rows}").splitlines()[1:] == headlines
