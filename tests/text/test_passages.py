"""Blocks, and the passages and Markdown that are made of them."""

import random
import textwrap

import pytest

from tests.pdfs import make_pdf
from webmine import api
from webmine.pages.filter.profile import Profile
from webmine.pages.reading import read_page
from webmine.pages.sources import ReadingOptions, read_source
from webmine.store.packing import pack
from webmine.store.schema import page_parts
from webmine.text.blocks import BlockKind, divide, to_text
from webmine.text.markdown import to_markdown
from webmine.text.outline import Landmark, blocks_of
from webmine.text.passages import cut_passages, estimate_words

WORDS = ["the", "ferry", "of", "Mr. Rao", "leaves", "Quenby", "quay,", "under s. 5", "at", "dawn"]
PAGE = """<h2 id=fares>Fares</h2><p>Ask <a href=/ann>Ann</a> first.</p><ol><li>Sheep<li>Carts</ol>
<pre>pay()\n  go()</pre><h2 id=times>Times</h2><blockquote>At <b>dawn</b>.</blockquote>"""


def prose(seed, sentences=40):
    draw = random.Random(seed)
    return " ".join(
        f"So {' '.join(draw.choices(WORDS, k=draw.randint(3, 110)))} ends." for _ in range(sentences)
    )


def passages_in_markdown(document):
    starts = [passage.start for passage in cut_passages(document.text, document.outline)]
    return [to_markdown(part) for part in divide(document.blocks, starts)[1:]]


def as_pdf(text):
    lines = textwrap.wrap(text, 60)
    return read_page(make_pdf(["\n".join(lines[at : at + 30]) for at in range(0, len(lines), 30)]))


FORMS = {
    "html": lambda text: read_page(f"<p>{text}</p>"),
    "preformatted": lambda text: read_page(f"<pre>{textwrap.fill(text)}</pre>"),
    "wrapped": lambda text: read_page(textwrap.fill(text).encode()),
    "pdf": as_pdf,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(3))
def test_a_passage_starts_and_ends_with_a_sentence(form, seed):
    document = FORMS[form](prose(seed))
    passages = cut_passages(document.text, document.outline)
    assert " ".join(passage.text for passage in passages).split() == document.text.split()
    assert all(passage.text.startswith("So") and passage.text.endswith("ends.") for passage in passages)
    assert len(passages) > 10 and max(len(passage.text.split()) for passage in passages) <= 280


def test_a_passage_is_on_the_page_where_it_starts_and_markdown_has_no_break_there():
    document = read_page(
        make_pdf(["The keeper lifted the lid and", "found her. She was laying."]), markdown=True
    )
    assert [(passage.anchor, passage.text) for passage in cut_passages(document.text, document.outline)] == [
        ("page=1", "The keeper lifted the lid and found her."),
        ("page=2", "She was laying."),
    ]
    assert document.markdown == document.text


@pytest.mark.parametrize(
    "text", ["word " * 1000, "潮" * 2000, "x" * 40_000], ids=["words", "unspaced", "one"]
)
def test_a_text_without_sentences_is_still_cut(text):
    passages = cut_passages(text)
    assert "".join(passage.text for passage in passages).replace(" ", "") == text.replace(" ", "")
    assert max(estimate_words(passage.text) for passage in passages) <= 240


@pytest.mark.parametrize(("cell", "header"), [("th", "| Boat | Fare |"), ("td", "|  |  |")])
def test_a_split_table_gets_no_false_header(cell, header):
    rows = "".join(f"<tr><td>Ferry {number}<td><b>{number}</b> pence" for number in range(150))
    first, *others = passages_in_markdown(read_page(f"<table><tr><{cell}>Boat<{cell}>Fare{rows}</table>"))
    assert first.startswith("| Boat | Fare |\n| --- | --- |\n| Ferry 0 | **0** pence |")
    assert len(others) > 1 and all(each.startswith(f"{header}\n| --- | --- |\n| Ferry ") for each in others)
    assert "".join([first, *others]).count("** pence |") == 150


def test_a_passage_that_begins_inside_a_list_is_not_taken_for_code():
    items = "".join(f"<li>{prose(seed, 1)}" for seed in range(12))
    _, *others = passages_in_markdown(read_page(f"<ul><li>A<ul><li>B<ul>{items}</ul></ul></ul>"))
    assert others and all(each.startswith("- So") for each in others)


def test_hidden_text_in_a_cell_leaves_its_row_whole():
    html = "<table><tr><th>a<th>b<th>c<tr><td>d<td><span hidden>0</span>e<td>f</table>"
    assert read_page(html, keep="all", markdown=True).markdown.endswith("| --- |\n| d | e | f |")


def test_an_edited_block_keeps_only_its_words():
    document = read_page(PAGE)
    edited = document.with_text("Note\n" + document.text.replace("first", "or Bo"))
    assert to_markdown(edited.blocks) == (
        "Note\n\n## Fares\n\nAsk Ann or Bo.\n\n1. Sheep\n2. Carts\n\n```\npay()\n  go()\n```\n\n"
        "## Times\n\n> At **dawn**."
    )
    assert "Sheep" not in repr(document.with_text(document.text.replace("Sheep\n", "")).outline)


def test_the_start_of_a_text_has_the_passages_of_the_whole():
    document = FORMS["preformatted"](prose(1))
    start = cut_passages(document.text[:6000], document.outline)[:-2]
    assert start and start == cut_passages(document.text, document.outline)[: len(start)]


def test_a_link_that_a_profile_hides_is_in_no_markdown():
    options = ReadingOptions(profile=Profile(unlike=("casino",), hide_links=True))
    page = b"<p>Read <a href=/casino>this</a> and <a href=/tides>that</a>.</p>"
    assert read_source(page, "", "", options, markdown=True).markdown == "Read this and [that](/tides)."


def test_an_outline_of_the_second_format():
    links = "\n".join(f"A walk along the shore, number {number}" for number in range(3))
    rows = [["heading", 1, "Walks", 0, 2, "walks"], ["links", 7, links[:40], len(links) + 1, 0, ""]]
    walks, rest = f"Walks\n{links}", "Bring boots."
    [passage] = cut_passages(f"{walks}\n{rest}", [Landmark(*row) for row in rows])
    assert (passage.heading, passage.anchor, passage.body) == ("Walks", "walks", f"{links}\n{rest}")
    assert passage.link_share == len(links) / len(passage.text)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_blocks_and_passages_hold_all_of_any_edited_text(seed):
    draw, document = random.Random(seed), read_page(PAGE)
    pieces = [*document.text.split("\n"), "\n", "\n", "\n\n", " ", "\t", "```", "# ", "word " * 90]
    text = "".join(draw.choices(pieces, k=draw.randrange(40)))
    for outline in ([], document.outline, [Landmark("page", 9, "word", anchor="page=2")]):
        blocks, passages = blocks_of(text, outline), cut_passages(text, outline)
        assert to_text(blocks).rstrip() == text.rstrip()
        assert all(block.text.strip() and block.kind in BlockKind for block in blocks)
        assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())
        assert all(text.startswith(passage.text, passage.start) for passage in passages)
        assert all(map(to_markdown, divide(blocks, [passage.start for passage in passages])[1:]))


def test_a_page_of_a_released_store_gets_its_markdown_from_its_source(store, tmp_path):
    (tmp_path / "fares.html").write_text(PAGE.replace("/ann", "https://example.org/ann"))
    api.import_paths(store, "notes", [tmp_path / "fares.html"])
    before = list(api.read_table(store, "notes", "passages").markdown)
    assert "Ask [Ann](https://example.org/ann) first.\n\n1. Sheep" in before[0]
    headings = [landmark[:6] for landmark in read_page(PAGE).outline if landmark.level]
    with store.write() as connection:
        connection.execute(page_parts.update().values(outline=pack(headings)))
    assert list(api.read_table(store, "notes", "passages").markdown) == before
