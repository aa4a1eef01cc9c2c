import random
from pathlib import Path

import pytest

from benchmarks.long_pages import MANUALS, recall_and_precision, true_words, without_hints
from tests.pages.sample_pages import BODY, MENU, PARAGRAPHS, plain_page, styled_page
from webmine.pages.html import read_html

either_page = pytest.mark.parametrize("page", [plain_page, styled_page])
WORDS = " ".join(PARAGRAPHS).lower().replace(".", "").replace(",", "").split()
SUBJECTS = ("cookies", "comments", "navigation", "sharing", "advertising", "login", "definitions", "fees")


def sentence(number, length=14):
    return f"m{number}m " + " ".join(random.Random(number).choices(WORDS, k=length)) + "."


def statute(n):
    clauses = "".join(
        f"<div class=clause><b>({k})</b> {sentence(10 * n + k, 3 * k)}</div>" for k in (2, 3, 4)
    )
    repealed = f"<p class=note>m{10 * n + 5}m [Repealed by <a href=/acts/9>Act 9 of 1990, s. 4</a>]</p>"
    heading = f"<h3>m{10 * n + 1}m Section {n}</h3>"
    return f"<div class=section id={SUBJECTS[n % 8]}-{n}>{heading}{clauses}{repealed}</div>"


def transcript(n):
    turns = [("THE CHAIR", sentence(10 * n, 30)), ("MR HALE", f"m{10 * n + 1}m Yes.")]
    return "".join(f"<p><span class=author>{who}:</span> {words}</p>" for who, words in turns)


def changelog(n):
    items = "".join(f"<li><a href=/bug/{k}>#{k}</a>: {sentence(10 * n + k, 8)}</li>" for k in range(1, 5))
    heading = f"<h2><a href=#v{n}>m{10 * n}m 1.{n}.0</a></h2>"
    return f"{heading}<p class=date>m{10 * n + 5}m 2020-01-01</p><ul>{items}</ul>"


def reference(n):
    header = f"<tr class=header><th>m{10 * n}m Name<th>Size<th>Meaning"
    rows = "".join(f"<tr><td><a href=/{k}>type{k}</a><td>{k}<td>{sentence(10 * n + k, 9)}" for k in (1, 2, 3))
    code = f"<pre><span class=comment># m{10 * n + 4}m</span></pre>"
    return f"<table>{header}{rows}</table>{code}<aside class=footnote>{sentence(10 * n + 5, 4)}</aside>"


def thread(n):
    words = sentence(n, 50) if n % 3 else f"m{n}m Thanks!"
    return f"<div class=comment><a href=/u/{n}>user{n}</a><div class=comment-text><p>{words}</p></div></div>"


def annotated_act(n):
    history = f"<footer>m{10 * n + 2}m Amended in 1999 by <a href=/acts/3>Act 3</a></footer>"
    return f"<section><aside>m{10 * n}m Fees</aside><p>{sentence(10 * n + 1, 30)}</p>{history}</section>"


def debate(n):
    speaker = f"<div class=speaker-header><a href=/members/{n}>m{10 * n}m Ms Hale</a></div>"
    return f"<div class=speech>{speaker}<p>{sentence(10 * n + 1, 40)}</p></div>"


def glossary(n):
    return f"<dl><dt><a href=/terms/{n}>m{10 * n}m pool</a><dd>{sentence(10 * n + 1, 9)}</dl>"


def chat(n):
    return f"<div class='message social'><a href=#t{n}>10:{n % 60}</a> {sentence(n, 9)}</div>"


def book_with_boxes(n):
    box = f"<div class=sidebar><p>{sentence(10 * n + 1, 70)}</p><p>{sentence(10 * n + 2, 70)}</p></div>"
    return f"<p>{sentence(10 * n, 40)}</p>" + box * (n % 30 == 20)


def questions(n):
    return f"<h3><button>m{10 * n}m Why so?</button></h3><div hidden><p>{sentence(10 * n + 1, 30)}</p></div>"


@either_page
@pytest.mark.parametrize(
    "part",
    [
        *(statute, annotated_act, transcript, debate, changelog, reference, glossary),
        *(chat, book_with_boxes, questions, thread),
    ],
)
@pytest.mark.slow
def test_a_long_document_is_whole_and_has_none_of_the_furniture(page, part):
    body = "".join(map(part, range(80)))
    text = read_html(page(body)).text
    markers = [f"m{number}m" for number in range(800) if f"m{number}m" in body]
    assert [marker for marker in markers if marker not in text] == []
    assert not any(noise in text for noise in ("Imprint", "Coasts", "Share by mail", "count visits"))


@either_page
def test_adverts_are_still_left_out_of_a_long_article(page):
    half = "".join(f"<p>{sentence(number, 40)}</p>" for number in range(40))
    advert = "<div class=advert><p>Win at the <a href=/go>casino</a> tonight.</p></div>"
    text = read_html(page(f"{half}{advert}{half.replace('e', 'a')}")).text
    assert len(text.removeprefix("Tide pools\n").splitlines()) == 80


@either_page
@pytest.mark.parametrize("box", ["footer class=footnotes", "div class=footer-notes"])
def test_the_notes_at_the_foot_of_a_document_are_kept(page, box):
    body = "".join(f"<p>{sentence(n, 60)}<sup><a href=#f{n}>{n}</a></sup></p>" for n in range(40))
    notes = "".join(f"<li id=f{n}>See {sentence(n + 40, 10)}" for n in range(40))
    text = read_html(page(f"<div>{body}</div><{box}><ol>{notes}</ol></{box.split()[0]}>")).text
    assert all(f"m{n}m" in text for n in range(80))
    assert "Imprint" not in text


def test_a_manual_keeps_its_last_sections_though_they_are_mostly_links():
    def entry(n, words):
        types = ", ".join(f"<a href=/t/{k}>RockPoolDepth{k}</a>" for k in range(4))
        return f"<div class='links tags'>m{n}m({types})</div>{words}"

    explained = "".join(entry(n, f"<p><code>x</code> {sentence(n + 100, 50)}</p>") for n in range(20))
    listed = "".join(entry(n, "") for n in range(20, 50))
    text = read_html(styled_page(f"<div>{explained}</div><div>{listed}</div>")).text
    assert all(f"m{n}m" in text for n in range(50))
    assert "Share by mail" not in text


def test_comments_on_a_long_article_are_left_out():
    article = "".join(f"<p>{sentence(number, 40)}</p>" for number in range(80))
    comments = "".join(f"<li class=comment><p>Lovely photographs, thank you {n}!</p></li>" for n in range(9))
    html = styled_page(article).replace("</main>", f"<div id=comments><ol>{comments}</ol></div></main>")
    assert "Lovely" not in read_html(html).text


@either_page
@pytest.mark.parametrize("name", ["menu", "lunch-menu", "cookies", "popular", "social", "related"])
def test_content_with_the_name_of_furniture_is_kept(page, name):
    dishes = ["Leek soup with bread, 6.50", "Smoked mackerel, 9.00", "Apple cake with cream, 4.00"]
    box = f"<div class={name}><h2>Lunch</h2>{''.join(f'<p>{dish}</p>' for dish in dishes)}</div>"
    text = read_html(page(f"{BODY}{box}<ul class=menu>{MENU}</ul>")).text
    assert text.splitlines()[-4:] == ["Lunch", *dishes]


@either_page
def test_a_short_page_keeps_its_headings_and_header_rows(page):
    rows = "".join(f"<tr><td>Pool {n}<td>{paragraph}" for n, paragraph in enumerate(PARAGRAPHS))
    text = read_html(
        page(f"{BODY}<h2><a href=#s>Sizes</a></h2><table><tr><th>Name<th>Note{rows}</table>")
    ).text
    assert "\nSizes\nName\tNote\nPool 0\t" in text


@pytest.mark.parametrize("prepare", [str, without_hints])
@pytest.mark.parametrize(
    ("manual", "name"),
    [
        (MANUALS[0], "python3.11/html/howto/regex.html"),
        (MANUALS[1], "python-django-doc/html/topics/http/sessions.html"),
        (MANUALS[2], "postgresql-doc-15/html/datatype-numeric.html"),
    ],
)
def test_pages_of_real_manuals(manual, name, prepare):
    path = Path("/usr/share/doc", name)
    if not path.exists():
        pytest.skip(f"install {manual.package}")
    html = path.read_text(encoding="utf-8")
    text = read_html(prepare(html)).text
    assert min(recall_and_precision(text, true_words(html, manual.container))) > 0.98
    assert "postgresql" not in name or "\nName\tStorage Size\tDescription\tRange\nsmallint\t" in text


@either_page
@pytest.mark.parametrize(
    "menu",
    [
        "<table class=menu><tr><td>Tea<td>2.00<tr><td>Cake<td>4.00</table>",
        "<div class=food-menu><p>Tea 2.00 <button>Add</button><p>Cake 4.00 <button>Add</button></div>",
    ],
)
def test_a_menu_with_prices_is_kept(page, menu):
    assert {"Tea", "2.00", "Cake", "4.00"} <= set(read_html(page(f"{BODY}{menu}{BODY}")).text.split())


@either_page
def test_a_short_manual_keeps_all_its_code_and_signatures(page):
    entries = "".join(
        f"<div class='tags links'><a href=/t>Pool</a> m{n}m(<a href=/u>Depth</a>)</div>"
        f"<p>{sentence(n + 10, 40)}</p><pre><code class='share editable'>m{n + 20}m()</code></pre>"
        for n in range(6)
    )
    text = read_html(page(BODY + entries + BODY)).text
    assert all(f"m{n + tens}m" in text for n in range(6) for tens in (0, 10, 20))
