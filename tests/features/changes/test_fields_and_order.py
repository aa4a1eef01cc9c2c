"""A field's value is news, and the order of bullets or rows is not."""

import random
from dataclasses import replace

import pytest

from tests.histories import crawl, read
from tests.spiders.helpers import prose
from tests.web.visiting import client_for, texts
from webmine import api
from webmine.pages.markup.selection import css_or_xpath

A = "https://a.test/a"
TEA, JAM, PIE, HAM = "Green tea. It is fresh.", "Plum jam", "Pork pie", "Smoked ham"


def html(body="", head=""):
    article = f"<h1>Shop</h1><p>{prose(1)}</p>{body}<p>{prose(2)}</p>"
    return f"<html><head><title>Shop</title>{head}</head><body><article>{article}</article></body></html>"


def priced(price, **options):
    offer = f'{{"@type": "Product", "offers": {{"price": "{price}"}}}}'
    return read(A, html(head=f'<script type="application/ld+json">{offer}</script>'), **options)


def listed(tag, *entries):
    return f"<{tag}>{''.join(f'<li>{entry}</li>' for entry in entries)}</{tag}>"


def rows(*entries):
    cells = (
        f"<th colspan=2>{one}</th>" if isinstance(one, str) else "<td>{}</td><td>{}</td>".format(*one)
        for one in entries
    )
    return f"<table><tr><th>Dish</th><th>Price</th></tr>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def differences(store):
    changes = api.read_table(store, "news", "changes")
    return changes[changes.change == "changed"][["removed", "added"]].values.tolist()


def test_a_price_outside_the_text_is_told_and_its_old_value_kept(any_store):
    for price in (20, 20, 25):
        digest = crawl(any_store, {A: priced(price)})
    assert digest.summary == "1 changed"
    assert differences(any_store) == [["price: 20", "price: 25"]]
    assert api.read_table(any_store, "news", "versions").fields.tolist() == [{"price": "20"}]
    client = client_for(any_store)
    assert texts(client.get("/changes/page?id=1").text, ".edit del, .edit ins") == ["20", "25"]
    assert "price: 20" in client.get("/changes/page?id=1&version=1").text
    assert "price:" in client.get("/changes.atom").text


def test_other_fields_of_ours_are_no_change_and_hide_none(store):
    heading = (("name", css_or_xpath("h1")),)
    crawl(store, {A: priced(20)})
    crawl(store, {A: priced(25, fields=heading)})
    scored = priced("25 ", fields=heading)
    scored.fields["relevance"] = 0.5
    crawl(store, {A: scored})
    assert differences(store) == [["price: 20", "price: 25"]]


def test_an_item_without_a_source_changes_by_its_fields(store):
    for stock in (0, 3):
        crawl(
            store,
            {A: replace(priced(1), source=None, fields={"stock": stock, "seen": f"{stock + 1} hours ago"})},
        )
    assert differences(store) == [["stock: 0", "stock: 3"]]


def test_a_list_field_keeps_equal_values_and_follows_its_rows_in_silence(store):
    dishes, fields = [(TEA, 3), (JAM, 3), (PIE, 8), (HAM, 3)], (("prices", css_or_xpath("td + td")),)
    for shown in (dishes[::-1], dishes):
        crawl(store, {A: read(A, html(rows(*shown)), fields=fields)})
    assert api.read_table(store, "news", "pages").fields[0] == {"prices": ["3", "3", "8", "3"]}
    assert differences(store) == []


@pytest.mark.parametrize(
    ("old", "new", "is_news"),
    [
        (listed("ul", TEA, JAM, PIE), listed("ul", PIE, TEA, JAM), False),
        (listed("ul", TEA, TEA, JAM), listed("ul", JAM, TEA, TEA), False),
        (
            listed("ul", TEA + listed("ul", JAM, PIE), HAM),
            listed("ul", HAM, TEA + listed("ul", PIE, JAM)),
            False,
        ),
        (rows((TEA, 3), (JAM, 8)), rows((JAM, 8), (TEA, 3)), False),
        (listed("ol", TEA, JAM, PIE), listed("ol", PIE, TEA, JAM), True),
        (
            listed("ul", TEA + listed("ol", JAM, PIE), HAM),
            listed("ul", HAM, TEA + listed("ol", PIE, JAM)),
            True,
        ),
        (listed("ul", TEA, TEA, JAM), listed("ul", JAM, TEA, JAM), True),
        (rows((TEA, 3), (JAM, 8)), rows((TEA, 8), (JAM, 3)), True),
        (rows((TEA, 3), "Sold out", (JAM, 8)), rows((JAM, 8), "Sold out", (TEA, 3)), True),
        (
            f"{listed('ul', TEA, JAM)}<h2>Sold out</h2>{listed('ul', PIE, HAM)}",
            f"{listed('ul', TEA, PIE)}<h2>Sold out</h2>{listed('ul', JAM, HAM)}",
            True,
        ),
    ],
    ids=range(10),
)
@pytest.mark.slow
def test_a_swap_is_news_only_where_the_order_says_something(store, old, new, is_news):
    crawl(store, {A: html(old)})
    assert crawl(store, {A: html(new)}).summary == ("1 changed" if is_news else "no news")


@pytest.mark.slow
def test_among_shuffled_rows_only_the_one_that_changed_is_told(store):
    chance = random.Random(0)
    prices = {f"Dish {number}": 1 for number in range(12)}
    crawl(store, {A: html(rows(*prices.items()))})
    for dish in chance.sample(sorted(prices), 4):
        prices[dish] += 1
        crawl(store, {A: html(rows(*chance.sample(sorted(prices.items()), 12)))})
        assert differences(store)[-1] == [f"{dish} 1", f"{dish} 2"]


def test_crawls_and_commands_tell_of_a_price_and_of_steps_but_not_of_bullets(webmine, answer, tmp_path):
    def shop(price, order):
        offer = f'{{"@type": "Product", "offers": {{"price": "{price}"}}}}'
        sizes = "".join(f"<i>{size}</i> " for size in (3, 3, 8, 3))
        return {
            "/price": html(f"<p>Sizes: {sizes}</p>", f'<script type="application/ld+json">{offer}</script>'),
            "/bullets": html(listed("ul", *[TEA, JAM, PIE][::order])),
            "/steps": html(listed("ol", *[TEA, JAM, HAM][::order])),
        }

    (tmp_path / "fields.toml").write_text('sizes = "article i"')
    site = answer(shop(20, 1))
    urls = " ".join(site.url + path for path in site.routes)
    for _ in range(2):
        webmine.crawl("site", url=urls, fields=tmp_path / "fields.toml", cluster=0)
        site.routes.update(shop(25, -1))

    latest = webmine.run("changes").stdout.split("first visit")[0]
    assert "2 changed" in latest and "/steps" in latest and "/bullets" not in latest
    assert "- price: 20\n      + price: 25" in latest
    assert {"price": "20", "sizes": ["3", "3", "8", "3"]} in [
        row["fields"] for row in webmine.export("versions")
    ]
