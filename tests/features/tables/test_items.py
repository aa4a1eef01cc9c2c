import json
from datetime import date

import openpyxl
import pyarrow.parquet
import pytest
from sqlalchemy import select

from benchmarks.shops import CONVENTIONS, LAYOUTS, Shop, product, shop_page
from tests.features.tables.walking import SITE, goods, latest_changes, rows_of, walk
from tests.servers import Reply
from webmine import api
from webmine.features.tables import regions
from webmine.features.tables.schema import item_changes, items, listings
from webmine.pages.markup.parsing import parse_html


@pytest.mark.parametrize(("layout", "convention"), list(zip(LAYOUTS, [*CONVENTIONS] * 2, strict=False)))
@pytest.mark.slow
def test_a_shop_is_one_typed_table_and_a_second_crawl_tells_what_was_planted(store, layout, convention):
    shop = Shop(layout, convention, size=13)
    walk(store, shop)
    rows = rows_of(store)
    assert goods(rows) == goods(shop.products)
    assert rows[12]["key"] == rows[12]["url"] == f"{SITE}/product/00712"
    assert rows[12]["listed_on"] == f"{SITE}/shop?page=3"
    assert {row["price_currency"] for row in rows} == {CONVENTIONS[convention](1).strip("01., ")}

    old = shop.products[7]["price"]
    shop.products[7]["price"] = 125000.0
    del shop.products[1]
    shop.products = [product(20), *reversed(shop.products)]
    walk(store, shop)
    assert latest_changes(store, 13) == {
        ("00707", "changed", "price", old, 125000),
        ("00701", "gone", "", None, None),
        ("00720", "new", "", None, None),
    }
    assert sorted(goods(rows_of(store))) == sorted(goods(shop.products))


def test_a_listing_shrinks_to_one_short_page_and_an_item_returns(store):
    shop = Shop(size=7)
    walk(store, shop)
    whole, shop.products = shop.products, shop.products[:2]
    walk(store, shop)
    assert len(rows_of(store)) == 2
    assert api.read_table(store, "shop", "items", gone=True).gone_at.count() == 5
    shop.products = whole[:3]
    walk(store, shop)
    assert latest_changes(store, 12) == {("00702", "new", "", None, None)}


def test_types_reach_every_format_and_a_misfit_is_kept(store, tmp_path):
    shop = Shop(convention="german", size=6)
    shop.products[0] |= {"name": "=1+1", "price": 1429.5}
    shop.products[1]["price"] = "Auf Anfrage"
    assert "1 value of 'price' did not fit" in str(walk(store, shop))
    frame = api.read_table(store, "shop", "items")
    assert [str(frame[name].dtype) for name in ("price", "stock", "sku")] == ["float64", "Int64", "string"]
    assert frame.price_as_written[1] == "Auf Anfrage"
    shop.products[1]["price"] = 12
    shop.products[2]["name"] = "Renamed"
    walk(store, shop)
    for table in ("items", "item_changes"):
        for suffix in ("parquet", "xlsx", "csv"):
            api.export_table(store, "shop", table, tmp_path / f"{table}.{suffix}")
    [first, *_] = pyarrow.parquet.read_table(tmp_path / "items.parquet").to_pylist()
    assert (first["price"], first["sku"]) == (1429.5, "00700")
    headings, cells, *_ = openpyxl.load_workbook(tmp_path / "items.xlsx").active
    kinds = {heading.value: cell.data_type for heading, cell in zip(headings, cells, strict=True)}
    assert [kinds[name] for name in ("price", "sku", "title", "first_seen")] == ["n", "s", "s", "d"]
    changes = pyarrow.parquet.read_table(tmp_path / "item_changes.parquet").to_pylist()[6:]
    assert [(row["old"], row["new"]) for row in changes] == [
        ("Auf Anfrage", "12.0"),
        ("Linen kettle", "Renamed"),
    ]


def test_listings_stay_apart_and_categories_are_no_items(store):
    people = "".join(
        f"<tr><td>{name} Quill</td><td>01632 96000{n}</td>"
        f"<td>{n + 11} March 2020</td><td>{'yes' if n else 'no'}</td></tr>"
        for n, name in enumerate(["Ada", "Bo", "Cy", "Di", "Ed"])
    )
    shop, parts = Shop(size=12), ["hats", "shoes", "bags", "gloves"]
    tiles = "".join(
        f"<div class='tile'><h2><a href='/c/{one}'>All {one}</a></h2><p>Our finest {one}</p></div>"
        for one in parts
    )
    routes = {
        "/": shop_page("Welcome", f"<div>{tiles}</div><a href='/staff'>Staff</a>"),
        "/staff": shop_page(
            "Staff", f"<table><tr><th>Name<th>Phone<th>Joined<th>Keyholder</tr>{people}</table>"
        ),
    }
    for one, chosen in zip(parts, (slice(0, 6), slice(4, 9), slice(9, 11), slice(11, 12)), strict=True):
        routes[f"/c/{one}"] = shop_page(
            one, f"<div class='grid'>{''.join(map(shop.entry, shop.products[chosen]))}</div>"
        )
    walk(store, routes, "/")
    assert len(rows_of(store)) == 17
    staff = api.read_table(store, "shop", "items", listing="staff")
    assert list(staff.columns[6:]) == ["Name", "Phone", "Joined", "Keyholder"]
    assert list(staff.iloc[0][["key", "Phone", "Keyholder"]]) == ["Ada Quill", "01632 960000", False]
    assert staff.Joined[0].date() == date(2020, 3, 11)
    assert list(api.read_table(store, "shop", "items", listing=f"{SITE}/c/bags").sku) == [
        "00709",
        "00710",
    ]
    with pytest.raises(api.InputError, match=r"The collection has: .*staff"):
        api.read_table(store, "shop", "items", listing="stuff")


def test_a_json_import_keeps_unknown_keys(store, tmp_path):
    rows = [{"text": f"Note {n}", "fee": f"£{n},250.00", "seen": {"by": "Ada"}, "n": n} for n in (1, 2)]
    (tmp_path / "notes.json").write_text(json.dumps(rows))
    api.import_paths(store, "notes", [tmp_path / "notes.json"])
    api.export_table(store, "notes", "pages", tmp_path / "pages.jsonl")
    api.import_paths(store, "again", [tmp_path / "pages.jsonl"])
    frame = api.read_table(store, "again", "pages")
    assert frame.fields[0] == {"fee": "£1,250.00", "seen": {"by": "Ada"}, "n": 1}
    assert (list(frame.fee), list(frame.n)) == ([1250, 2250], [1, 2])


BAD_DAYS = {
    "an error": {"/shop?page=2": Reply("Oops", 500)},
    "a page not found": {"/shop?page=2": None},
    "a notice": {"/shop?page=3": shop_page("Back soon", "<p>We are counting our stock today.</p>")},
    "a new page that fails": {"/shop?page=4": Reply("Oops", 503)},
    "no page at all": dict.fromkeys(["/shop", "/shop?page=2", "/shop?page=3", "/shop?page=4"]),
}


@pytest.mark.parametrize("day", BAD_DAYS)
@pytest.mark.slow
def test_nothing_is_gone_unless_the_whole_listing_was_read(store, day):
    walk(store, shop := Shop(size=18))
    shop.products[:1], shop.instead = [product(30), product(31)], BAD_DAYS[day]
    walk(store, shop)
    assert {change[1] for change in latest_changes(store, 18)} <= {"new"}
    shop.instead = {}
    walk(store, shop)
    told = {change[:2] for change in latest_changes(store, 18)}
    assert told == {("00700", "gone"), ("00730", "new"), ("00731", "new")}


def listing_of(*entries, holder="<div class='grid'>{}</div>"):
    return {"/shop": shop_page("Goods", holder.format("".join(entries)))}


def card(n, price=None, stock="<p class='available'>In stock</p>", link=""):
    price = price or f"<span class='price'><i class='sign'>£</i>1{n}.50</span>"
    return f"<div class='card'><h3><a href='/p/0000{n}{link}'>Lantern {n}</a></h3>{price}{stock}</div>"


@pytest.mark.parametrize(
    "reduced",
    [
        "<span class='price'><del>£11.50</del> <ins>£9.00</ins></span>",
        "<span class='price'><s>£11.50</s> £9.00</span>",
        "<span class='price old'>£11.50</span><span class='price'>£9.00</span>",
        "<div class='sale'><span class='was-price'>£11.50</span><b class='sale-price'>£9.00</b></div>",
    ],
)
def test_a_column_keeps_its_meaning_when_a_card_changes_its_style(store, reduced):
    walk(store, listing_of(*map(card, range(5))))
    sold_out = card(2, stock="<p class='sold-out'>Sold out</p>")
    walk(
        store,
        listing_of(card(0, "<span class='price'>£10.5</span>"), card(1, reduced), sold_out, card(3), card(4)),
    )
    assert {change for change in latest_changes(store, 5) if change[2] not in ("old price", "was price")} == {
        ("00001", "changed", "price", 11.5, 9),
        ("00002", "changed", "available", "In stock", "Sold out"),
    }


def test_a_place_in_the_listing_and_an_age_are_no_change(store):
    def ranked(order, days):
        rows = (
            f"<tr><td>{place}</td><td><a href='/p?id={n}&pos={place}'>Lantern {n}</a></td><td>£{n}.50</td>"
            f"<td>{days + n} days ago</td></tr>"
            for place, n in enumerate(order, 1)
        )
        return listing_of(*rows, holder="<table><tr><th>#<th>Name<th>Price<th>Added</tr>{}</table>")

    walk(store, ranked([1, 2, 3, 4, 5], 2))
    walk(store, ranked([5, 3, 2, 4, 1], 3))
    assert [row["key"] for row in rows_of(store)] == [f"{SITE}/p?id={n}" for n in range(1, 6)]
    assert not latest_changes(store, 5)


def test_a_missing_value_shifts_nothing(store):
    def entry(n, colour=True):
        labelled = f"<dt>Colour</dt><dd>Shade {n}</dd>" * colour + f"<dt>Size</dt><dd>{n} cm</dd>"
        return card(n, f"<span>Maker {n}</span>" * colour + f"<span>£{n}.50</span>", f"<dl>{labelled}</dl>")

    walk(store, listing_of(*map(entry, range(5))))
    walk(store, listing_of(*map(entry, range(4)), entry(4, colour=False)))
    assert {change[2:] for change in latest_changes(store, 5)} == {
        ("colour", "Shade 4", None),
        ("text", "Maker 4", None),
    }


def test_namesakes_without_a_link_are_two_items(store):
    people = ["Ada Quill", "Bo Reed", "Cy Marsh", "Di Fenn", "Ed Sedge", "Ada Quill"]
    rows = (f"<tr><td>{name}</td><td>Ward {n // 2}</td></tr>" for n, name in enumerate(people))
    walk(store, listing_of(*rows, holder="<table><tr><th>Name<th>Place</tr>{}</table>"))
    assert [row["key"] for row in rows_of(store)] == [*people[:5], "Ada Quill (2)"]


def test_another_key_is_no_change_and_an_unknown_one_is_told(store):
    shop = Shop(size=4)
    assert "choose one of: image, title, sku" in walk(store, shop, item_key="isbn")[-1]
    walk(store, shop, item_key="sku")
    assert [row["key"] for row in rows_of(store, "item_changes")] == ["00700", "00701", "00702", "00703"]


@pytest.mark.slow
def test_what_is_removed_leaves_no_items(any_store):
    store = any_store
    walk(store, shop := Shop(size=12, has_own_pages=True))
    shop.products[7]["price"] = shop.products[2]["price"] = 77777
    walk(store, shop)
    api.remove_pages(store, "shop", [f"{SITE}/product/00702", f"{SITE}/shop?page=2"])
    assert [row["sku"] for row in rows_of(store)] == ["00700", "00701", "00703", "00704", "00705"]

    def stored():
        with store.read() as connection:
            return [
                row for table in (items, item_changes, listings) for row in connection.execute(select(table))
            ]

    assert not any(words in str(stored()) for words in ("77,777", "Linen", "Walnut"))
    api.rename_collection(store, "shop", "stall")
    assert len(api.read_table(store, "stall", "items")) == 5
    api.delete_collection(store, "stall")
    assert not stored()


def test_imported_pages_give_items(store, tmp_path):
    shop = Shop(size=7)
    for number in (1, 2):
        (tmp_path / f"page-{number}.html").write_text(shop.listing(number))
    api.import_paths(store, "shop", sorted(tmp_path.glob("*.html")))
    assert goods(rows_of(store)) == goods(shop.products)


def test_an_offer_and_a_row_of_headings_are_no_items(store):
    strangers = [
        "<div class='card'><h3>Name</h3><span class='price'>Price</span><p class='available'>Stock</p></div>"
    ]
    strangers.append(card(9, "<span class='price'>Fly today</span>").replace("/p/", "http://ads.test/p/"))
    walk(store, listing_of(strangers[0], *map(card, range(9)), strangers[1]))
    assert [row["title"] for row in rows_of(store)] == [f"Lantern {n}" for n in range(9)]


def test_names_that_clash_lose_no_value(store):
    things = [{"id": n, "Price": "£1", "price": n, "price_currency": "X", "key": "k"} for n in (1, 2)]
    walk(store, {"/shop": Reply(json.dumps(things), content_type="text/plain")})
    first = api.read_table(store, "shop", "items").iloc[0]
    assert first[6:].to_dict() == {
        "id": 1,
        "Price": 1,
        "Price.currency": "£",
        "price": 1,
        "price_currency": "X",
        "fields.key": "k",
    }


def test_categories_leave_the_table_once_their_pages_are_read(store):
    shop = Shop(size=12)
    tiles = [
        f"<div class='tile'><h2><a href='/c/{n}'>Aisle {n}</a></h2><p>Shelf {n}</p></div>" for n in range(4)
    ]
    walk(store, routes := listing_of(*tiles))
    assert len(rows_of(store)) == 4
    routes |= {f"/c/{n}": listing_of(*map(shop.entry, shop.products[n::4]))["/shop"] for n in range(4)}
    walk(store, routes)
    assert sorted(goods(rows_of(store))) == goods(shop.products)
    assert {change[1] for change in latest_changes(store, 4)} == {"new"}


def test_a_featured_card_is_read_like_the_others(store):
    cards = list(map(card, range(7)))
    walk(store, listing_of(*cards))
    cards[1] = cards[1].replace("'card'", "'highlight'")
    cards[4] = cards[4].replace("<h3>", "<div class='frame'><h3>") + "</div>"
    walk(store, listing_of(*cards))
    assert len(rows_of(store)) == 7 and not latest_changes(store, 7)


def test_directories_in_one_template_stay_apart_unless_they_are_a_to_z(store):
    def people(family):
        names = enumerate(["Ada", "Bo", "Cy", "Di", "Ed"], 101)
        rows = (f"<tr><td>{n}</td><td>{name} {family}</td><td>Ward {n % 2}</td></tr>" for n, name in names)
        return listing_of(*rows, holder="<table><tr><th>Room<th>Name<th>Place</tr>{}</table>")["/shop"]

    routes = {"/staff/q": people("Quill"), "/staff/r": people("Reed"), "/alumni": people("Marsh")}
    links = " or ".join(f"<a href='{path}'>these</a>" for path in routes)
    walk(store, routes | {"/shop": shop_page("People", f"<p>You may be looking for {links}.</p>")})
    families = [(row["listing"], row["name"].split()[1]) for row in rows_of(store)]
    assert len(families) == 15
    assert set(families) == {("shop.test", "Quill"), ("shop.test", "Reed"), ("alumni", "Marsh")}


def test_one_move_is_told_once(store):
    def routes(price, number):
        data = json.dumps({"@type": "Product", "offers": {"price": price}})
        own = shop_page("Lantern", f"<script type='application/ld+json'>{data}</script><p>It is bright.</p>")
        tel = "<p class='tel'><a href='tel:555010{0}'>555-010{0}</a></p>".format
        cards = [card(n, f"<span class='cost'>£{n or price}.00</span>", tel(n or number)) for n in range(5)]
        return listing_of(*cards) | {"/p/00000": own}

    walk(store, routes(7, 0))
    walk(store, routes(8, 9))
    assert {change[2:] for change in latest_changes(store, 5)} == {
        ("cost", 7, 8),
        ("tel", "555-0100", "555-0109"),
    }


def test_a_place_in_json_is_no_change_and_a_new_time_is_shown(any_store):
    def answer(order, hour):
        things = [
            {"id": f"0000{n}", "position": place, "due": f"2024-03-12T{hour if n == 1 else 10}:00"}
            for place, n in enumerate(order, 1)
        ]
        return {"/shop": Reply(json.dumps(things), content_type="application/json")}

    walk(any_store, answer([1, 2, 3], 10))
    walk(any_store, answer([3, 1, 2], 11))
    assert latest_changes(any_store, 3) == {
        ("00001", "changed", "due", "2024-03-12T10:00", "2024-03-12T11:00")
    }


def test_cards_that_are_called_teasers_are_items(store):
    walk(store, listing_of(*(card(n).replace("'card'", "'teaser'") for n in range(9))))
    assert len(rows_of(store)) == 9


def test_a_sum_in_millions_sorts_above_one_in_thousands(store):
    sums = ["£1.2m", "£500k", "£950", "£3 million"]
    walk(store, listing_of(*(card(n, f"<p class='price'>{one}</p>") for n, one in enumerate(sums))))
    assert [row["price"] for row in rows_of(store)] == [1_200_000, 500_000, 950, 3_000_000]


def test_an_api_that_refuses_a_page_past_its_end_is_read_whole(store):
    def answer(numbers, following=None):
        page = {"next": following, "results": [{"id": f"0000{n}"} for n in numbers]}
        return Reply(json.dumps(page), content_type="application/json")

    walk(store, {"/shop": answer([1, 2], "/shop?page=2"), "/shop?page=2": answer([3])})
    walk(store, {"/shop": answer([1, 3]), "/shop?page=2": Reply("No such page", 400)})
    assert latest_changes(store, 3) == {("00002", "gone", "", None, None)}


def test_the_tables_on_own_pages_are_no_listings(store):
    names = ["pier", "road", "school", "bridge", "clinic"]
    entry = "<div class='card'><h3><a href='/t/{0}'>A new {0}</a></h3><p>We want a {0} built.</p></div>"
    routes = listing_of(*map(entry.format, names))
    for name in names:
        rows = (
            f"<tr><td>{lot}</td><td>{lot} of the {name}</td></tr>"
            for lot in ("Plan", "Walls", "Roof", "Paint")
        )
        routes[f"/t/{name}"] = listing_of(*rows, holder="<table><tr><th>Lot<th>Work</tr>{}</table>")["/shop"]
    walk(store, routes)
    assert [row["title"] for row in rows_of(store)] == [f"A new {name}" for name in names]


def test_only_a_page_without_records_of_its_own_is_parsed_again(store, monkeypatch):
    parsed = []
    monkeypatch.setattr(regions, "parse_html", lambda html: parsed.append(html) or parse_html(html))
    shop = Shop(size=13)
    walk(store, shop)
    assert goods(rows_of(store)) == goods(shop.products)
    assert parsed == [shop.listing(3)]
