import random
import re

import pytest

from benchmarks.record_scores import TrueRecords
from benchmarks.training.simple_pages import PageMaker
from tests.pages.sample_pages import styled_page
from webmine.pages.html import find_layout, read_html
from webmine.pages.markup.parsing import parse_html
from webmine.pages.records.columns import MAX_COLUMNS
from webmine.pages.records.finding import describe_regions, find_records, is_prose

MENU = "<nav><ul>" + "".join(f"<li><a href='/{n}'>Section {n}</a></li>" for n in range(9)) + "</ul></nav>"
FOOTER = "<footer><a href='/a'>About</a> <a href='/p'>Privacy</a> <a href='/c'>Contact us</a></footer>"
PROSE = "The colony keeps warm in winter by gathering round its queen, and eats the honey that it stored. "


def records_in(dom, *arguments):
    return find_records(dom, find_layout(dom).roles, *arguments)[0]


def page(body):
    return parse_html(f"<title>Hives</title>{MENU}<h1>Hives</h1>{body}{FOOTER}")


def fields_of(body, base_url=""):
    return [record.fields for record in records_in(page(body), base_url)]


def each(count, template):
    return "".join(template.format(n=n) for n in range(count))


def card(n, extra=""):
    return (
        f"<div class='product'><a href='/hive/{n}'><img src='{n}.jpg'></a>"
        f"<h3><a href='/hive/{n}'>Cedar hive {n}</a></h3>{extra}<span class='price'>${n}9.50</span>"
        "<button>Add to basket</button></div>"
    )


@pytest.mark.parametrize("count", [3, 5, 12, 30, 400])
def test_product_cards(count):
    records = records_in(page(f"<div>{''.join(map(card, range(count)))}</div>"), "http://shop.test/all/")
    assert len(records) == count
    assert records[1].text.startswith("Cedar hive 1\n$19.50")
    assert records[1].fields == {
        "title": "Cedar hive 1",
        "price": "$19.50",
        "link": "http://shop.test/hive/1",
        "image": "http://shop.test/all/1.jpg",
    }


@pytest.mark.parametrize(("count", "width"), [(12, 4), (10, 3), (8, 2), (6, 3)])
def test_a_grid_is_cut_into_cells_not_rows(count, width):
    cards = list(map(card, range(count)))
    rows = "".join(f"<div class='row'>{''.join(cards[n : n + width])}</div>" for n in range(0, count, width))
    assert [row["title"] for row in fields_of(rows)] == [f"Cedar hive {n}" for n in range(count)]


@pytest.mark.parametrize("heading", ["<th>{}</th>", "<td><b>{}</b></td>"])
@pytest.mark.parametrize("group", ["{}", "<thead>{}</thead>"])
def test_table_headings_name_the_columns(heading, group):
    head = group.format(f"<tr>{''.join(map(heading.format, ['Town', 'Hives', 'Keeper']))}</tr>")
    rows = each(8, "<tr><td>Town <i>{n}</i></td><td>{n}0</td><td>Keeper {n}</td></tr>")
    found = fields_of(f"<table>{head}{rows}<tr><td>Ely</td><td></td><td>Ann</td></tr></table>")
    assert found[0] == {"Town": "Town 0", "Hives": "00", "Keeper": "Keeper 0"}
    assert found[8:] == [{"Town": "Ely", "Hives": "", "Keeper": "Ann"}]


def test_a_missing_field_shifts_nothing():
    cards = [card(n, f"<span class='rating'>{n} stars</span>" * (n % 2)) for n in range(8)]
    found = fields_of("".join(cards))
    assert [(row["rating"], row["price"]) for row in found[:2]] == [("", "$09.50"), ("1 stars", "$19.50")]
    assert list(found[0])[-2:] == ["rating", "price"]


@pytest.mark.parametrize(
    "template",
    [
        "<dt><a href='/{n}'>Paper {n} on bees</a></dt><dd>Abstract {n} of the paper</dd>",
        "<h3><a href='/{n}'>Paper {n} on bees</a></h3><p>Abstract {n} of the paper</p>",
        "<a href='/{n}'>Paper {n} on bees</a><br>Abstract {n} of the paper<br><br>",
    ],
)
def test_records_that_span_siblings(template):
    found = fields_of(f"<dl>{each(10, template)}</dl>")
    assert [sorted(row.values()) for row in found] == [
        [f"/{n}", f"Abstract {n} of the paper", f"Paper {n} on bees"] for n in range(10)
    ]


def test_names_from_itemprop_and_labels_and_lists_in_one_column():
    entries = [
        f"<li><a href='/{n}'>The <b>bee</b> book {n}</a><div itemprop='author'>Writer {n}</div>"
        f"<div><b>Pages:</b> {n}00</div><div>{each(n % 4 + 1, '<span class=tag>tag{n}</span> ')}</div></li>"
        for n in range(8)
    ]
    assert fields_of(f"<ul>{''.join(entries)}</ul>")[2] == {
        "title": "The bee book 2",
        "link": "/2",
        "author": "Writer 2",
        "Pages": "200",
        "tag": "tag0; tag1; tag2",
    }


@pytest.mark.parametrize(
    "body",
    [
        "",
        each(12, f"<p>{PROSE * 2}{{n}}</p>"),
        each(8, f"<p class=body>{PROSE * 2}{{n}}</p>"),
        each(8, f"<div class=para>{PROSE * 2}{{n}}</div>"),
        each(5, f"<div class=section><h2>Part {{n}}</h2><p>{PROSE * 3}</p><p>{PROSE * 2}</p></div>"),
        f"<article>{each(6, f'<h2>Part {{n}}</h2><p>{PROSE}</p><p>{PROSE * 3}</p>')}</article>",
        f"<article>{each(5, f'<p>{PROSE * 3}</p>')}<ul>{each(4, '<li>Point {n}</li>')}</ul></article>",
    ],
)
def test_an_article_gives_none(body):
    assert records_in(page(body)) == []


def test_an_article_with_a_table_and_comments_gives_none():
    table = f"<table>{each(4, '<tr><td>Town {n}<td>{n}0')}</table>"
    comments = each(5, "<div class=comment><b>Reader {n}</b><p>Thank you for writing this.</p></div>")
    text = each(3, f"<p>{PROSE * 2}</p>")
    assert fields_of(f"<article>{text}{table}{text}</article><div id=comments>{comments}</div>") == []


def test_long_paragraphs_need_no_search_unless_they_open_with_links():
    prose, results = (
        page(each(8, f"<p>{link}{PROSE * 2}</p>")) for link in ("", "<a href=/{n}>Hive {n}</a>")
    )
    assert is_prose(prose, find_layout(prose).roles)
    assert not is_prose(results, find_layout(results).roles)


def test_a_sidebar_is_never_the_listing():
    assert read_html(styled_page()).records == []
    sidebar = f"<aside><ul>{each(20, '<li><a href=/{n}>Kind {n}</a> <span>({n})</span>')}</ul></aside>"
    assert [row["price"] for row in fields_of(sidebar + "".join(map(card, range(1, 4))))] == [
        "$19.50",
        "$29.50",
        "$39.50",
    ]


@pytest.mark.parametrize(
    "template",
    [
        "<li><a href='/{n}'>A study of bees in the year 190{n}</a></li>",
        "<li class=item>Cedar hive {n} - ${n}.50</li>",
        "<li class=card><h2>Cedar hive {n}</h2><p>A roomy hive with ten frames and a flat roof.</p></li>",
    ],
)
def test_the_barest_listings(template):
    assert len(fields_of(f"<ul>{each(10, template)}</ul>")) == 10


def test_left_out_texts_take_their_records_along():
    dom = page("".join(map(card, range(6))))
    left_out = dom.texts_under([dom.tags.index("h3")])
    assert [record.fields["title"][-1] for record in records_in(dom, "", left_out)] == list("12345")


def test_very_many_siblings_and_columns():
    assert len(records_in(page(each(5_000, "<div><a href='/{n}'>Hive {n}</a> <i>${n}</i></div>")))) == 5_000
    wide = fields_of(f"<table>{each(6, '<tr>' + '<td>{n}</td>' * 150)}</table>")
    assert (len(wide), len(wide[0])) == (6, MAX_COLUMNS)


@pytest.mark.slow
def test_generated_pages_that_training_never_saw():
    seeds = range(10_000, 10_100)
    scores = []
    for html, records in (PageMaker(seed).listing() for seed in seeds):
        truth = TrueRecords([re.sub("<[^>]*>", " ", record) for record in records])
        scores.append(truth.f1([record.text for record in records_in(parse_html(html))]))
    assert sum(scores) >= 97
    assert sum(bool(records_in(parse_html(PageMaker(seed).article()))) for seed in seeds) <= 2


@pytest.mark.slow
def test_tag_soup_gives_ordered_records_with_shared_columns():
    generator = random.Random(4)
    tags = ["div", "li", "ul", "a href=/x", "b", "p", "table", "tr", "td colspan=0", "th", "br", "img src=y"]
    tags += ["span class=price", "h2", "dt", "pre", "a href", "i class", "thead", "a href=//["]
    pieces = (
        [f"<{tag}>" for tag in tags]
        + [f"</{tag.split()[0]}>" for tag in tags]
        + ["w# ", "$#", "Key:", "|"] * 5
    )
    listings = 0
    for _ in range(250):
        unit = generator.choices(pieces, k=generator.randint(1, 25))
        copies = [
            "".join(piece for piece in unit if generator.random() < 0.95)
            for _ in range(generator.randint(1, 12))
        ]
        dom = parse_html("".join(copy.replace("#", str(n)) for n, copy in enumerate(copies)))
        records = records_in(dom, "http://site.test/")
        listings += bool(records)
        rest = "".join(dom.text_of(0).split())
        for record in records:
            _, found, rest = rest.partition("".join(record.text.split()))
            assert found
        assert len({(r.region, *r.fields) for r in records}) == len({r.region for r in records})
        if described := describe_regions(dom, find_layout(dom).roles):
            assert abs(described[1]).max() < 1e9
    assert listings > 20


def test_the_measure_matches_one_to_one():
    truth = TrueRecords(["red oak hive", "blue pine hive"])
    assert truth.f1(["Red oak hive, new", "blue pine hive"]) == 1
    assert truth.f1(["red oak hive blue pine hive"]) == pytest.approx(2 / 3)
    assert truth.f1(["red oak", "pine"]) == truth.f1([]) == 0
