import json
from datetime import date

import openpyxl
import pyarrow.parquet
import pytest

from benchmarks.shops import CONVENTIONS, LAYOUTS, Shop, product, shop_page
from tests.servers import Reply, redirect
from webmine import api

QUICK = {"WEBMINE_WORKERS": 1, "RETRY_ENABLED": 0, "CLOSESPIDER_PAGECOUNT": 60}


def crawl(webmine, site, spider="site", path="/shop", settings=None, **arguments):
    settings = QUICK | (settings or {})
    done = webmine.crawl(
        spider, settings, False, url=site.url + path, collection="shop", cluster="no", **arguments
    )
    assert "Traceback" not in done.stderr and "Items: " in done.stdout, done.stdout + done.stderr
    return done


def items(webmine):
    return [{name.lower(): value for name, value in row.items()} for row in webmine.export("items")]


def latest_changes(webmine, after):
    rows = webmine.export("item_changes")[after:]
    return {
        (row["key"][-5:], row["change"], (row["field"] or "").lower(), row["old"], row["new"]) for row in rows
    }


def goods(rows):
    return [(row["sku"], row["price"], row["stock"]) for row in rows]


@pytest.mark.parametrize(("layout", "convention"), list(zip(LAYOUTS, [*CONVENTIONS] * 2, strict=False)))
def test_a_shop_is_one_typed_table_and_a_second_crawl_tells_what_was_planted(
    webmine, answer, layout, convention
):
    site = answer(shop := Shop(layout, convention, size=13))
    crawl(webmine, site)
    rows = items(webmine)
    assert goods(rows) == goods(shop.products)
    assert rows[12]["key"] == rows[12]["url"] == f"{site.url}/product/00712"
    assert rows[12]["listed_on"] == f"{site.url}/shop?page=3"
    assert {row["price_currency"] for row in rows} == {CONVENTIONS[convention](1).strip("01., ")}

    old = shop.products[7]["price"]
    shop.products[7]["price"] = 125000.0
    del shop.products[1]
    shop.products = [product(20), *reversed(shop.products)]
    crawl(webmine, site)
    assert latest_changes(webmine, 13) == {
        ("00707", "changed", "price", old, 125000),
        ("00701", "gone", "", None, None),
        ("00720", "new", "", None, None),
    }
    assert sorted(goods(items(webmine))) == sorted(goods(shop.products))


def test_own_pages_add_their_fields_and_no_rows(webmine, answer, tmp_path, store):
    site = answer(shop := Shop(size=8, has_own_pages=True))
    (fields := tmp_path / "fields.toml").write_text('weight = ".weight"\nstock = "substring(//h1, 1, 3)"')
    crawl(webmine, site, fields=fields, item_key="SKU")
    rows = items(webmine)
    assert [row["key"] for row in rows] == [one["sku"] for one in shop.products]
    assert {name: rows[1][name] for name in ("brand", "weight", "weight_unit", "stock", "price")} == {
        "brand": "Maker 1",
        "weight": 2,
        "weight_unit": "kg",
        "stock": "Oak",
        "price": shop.products[1]["price"],
    }
    pages = api.read_table(store, "shop", "pages").dropna(subset="weight")
    assert (list(pages.weight), str(pages.price.dtype)) == ([2] * 8, "float64")

    shop.products[2]["weight"] = 3
    shop.instead["/product/00703"] = Reply("Busy", 503)
    shop.instead["/product/00704"] = redirect("/shop")
    crawl(webmine, site, fields=fields)
    assert latest_changes(webmine, 8) == {("00702", "changed", "weight", 2, 3)}


BAD_DAYS = {
    "a budget": ({}, {"max_pages": 1}),
    "a stop": ({}, {"settings": {"CLOSESPIDER_ITEMCOUNT": 1, "CONCURRENT_REQUESTS": 1}}),
    "an error": ({"/shop?page=2": Reply("Oops", 500)}, {}),
    "a page not found": ({"/shop?page=2": None}, {}),
    "a notice": ({"/shop?page=3": shop_page("Back soon", "<p>We are counting our stock today.</p>")}, {}),
    "a new page that fails": ({"/shop?page=4": Reply("Oops", 503)}, {}),
}


@pytest.mark.parametrize("day", BAD_DAYS)
def test_nothing_is_gone_unless_the_whole_listing_was_read(webmine, answer, day):
    site = answer(shop := Shop(size=18))
    crawl(webmine, site)
    shop.products[0] = product(30)
    shop.products.insert(0, product(31))
    shop.instead, arguments = BAD_DAYS[day]
    if day == "a stop":
        shop.instead = {"/shop?page=4": Reply("Oops", 503)}
    crawl(webmine, site, **arguments)
    assert {change[1] for change in latest_changes(webmine, 18)} <= {"new"}
    shop.instead = {}
    crawl(webmine, site)
    assert {change[:2] for change in latest_changes(webmine, 18)} == {
        ("00700", "gone"),
        ("00730", "new"),
        ("00731", "new"),
    }


def test_a_listing_shrinks_to_one_short_page_and_an_item_returns(webmine, answer, store):
    site = answer(shop := Shop(size=7))
    crawl(webmine, site)
    whole, shop.products = shop.products, shop.products[:2]
    crawl(webmine, site)
    assert len(items(webmine)) == 2
    assert api.read_table(store, "shop", "items", gone=True).gone_at.count() == 5
    shop.products = whole[:3]
    crawl(webmine, site)
    assert latest_changes(webmine, 12) == {("00702", "new", "", None, None)}


def test_types_reach_every_format_and_a_misfit_is_kept(webmine, answer, store, tmp_path):
    site = answer(shop := Shop(convention="german", size=6))
    shop.products[0] |= {"name": "=1+1", "price": 1429.5}
    shop.products[1]["price"] = "Auf Anfrage"
    assert "1 value of 'price' did not fit" in crawl(webmine, site).stdout
    frame = api.read_table(store, "shop", "items")
    assert [str(frame[name].dtype) for name in ("price", "stock", "sku")] == ["float64", "Int64", "string"]
    assert frame.price_as_written[1] == "Auf Anfrage"
    shop.products[1]["price"] = 12
    shop.products[2]["name"] = "Renamed"
    crawl(webmine, site)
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


def test_listings_stay_apart_and_categories_are_no_items(webmine, answer, store):
    people = "".join(
        f"<tr><td>{name} Quill</td><td>01632 96000{n}</td><td>{n + 11} March 2020</td><td>{'yes' if n else 'no'}</td></tr>"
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
    crawl(webmine, site := answer(routes), path="/")
    assert len(items(webmine)) == 17
    staff = api.read_table(store, "shop", "items", listing="staff")
    assert list(staff.columns[6:]) == ["Name", "Phone", "Joined", "Keyholder"]
    assert list(staff.iloc[0][["key", "Phone", "Keyholder"]]) == ["Ada Quill", "01632 960000", False]
    assert staff.Joined[0].date() == date(2020, 3, 11)
    assert list(api.read_table(store, "shop", "items", listing=f"{site.url}/c/bags").sku) == [
        "00709",
        "00710",
    ]
    with pytest.raises(api.InputError, match=r"The collection has: .*staff"):
        api.read_table(store, "shop", "items", listing="stuff")


@pytest.mark.parametrize("past_the_end", ["empty", "the last page", "not found"])
def test_a_paged_api_gives_items_and_ends(webmine, answer, past_the_end):
    things = [{"id": n, "name": f"Buoy {n}", "size": {"kg": 1.125 + n}, "is_lit": n > 0} for n in range(7)]

    def api_page(asked):
        number = int(asked.query.get("n", 0))
        if number > 3 and past_the_end == "not found":
            return None
        number = min(number, 3) if past_the_end == "the last page" else number
        answer = {"facets": [{"name": "all"}], "results": things[3 * number - 3 :][:3]}
        return (number and Reply(json.dumps(answer), content_type="application/json")) or None

    site = answer(api_page)
    crawl(webmine, site, "iterate", "/api?n={n}")
    assert [(row["key"], row["id"], row["size.kg"], row["is_lit"]) for row in items(webmine)] == [
        (str(n), n, 1.125 + n, n > 0) for n in range(7)
    ]
    assert len(site.fetched()) <= 10
    things[3]["size"]["kg"] = 9
    things[0] = {"id": 8, "name": "Buoy 8"}
    crawl(webmine, site, "iterate", "/api?n={n}")
    assert latest_changes(webmine, 7) == {
        ("3", "changed", "size.kg", 4.125, 9),
        ("0", "gone", "", None, None),
        ("8", "new", "", None, None),
    }


def test_a_paged_shop_that_repeats_its_short_last_page_keeps_it_and_ends(webmine, answer):
    shop = Shop(size=13)
    site = answer(lambda asked: shop.listing(min(int(asked.query["page"]), 3)) if asked.query else None)
    assert "pages ran out" in crawl(webmine, site, "iterate", "/shop?page={n}").stdout
    assert goods(items(webmine)) == goods(shop.products)
    assert len(webmine.export("pages")) == 3 and len(site.fetched()) <= 6


def test_a_feeds_entries_are_items_and_none_goes_by_leaving_it(webmine, answer):
    def feed(*entries):
        listed = "".join(
            f"<item><title>{title}</title><link>{site.url}/notices#{n}</link><guid isPermaLink='false'>n-{n}</guid>"
            f"<pubDate>0{n} Mar 2024 10:00:00 +0000</pubDate></item>"
            for n, title in entries
        )
        return Reply(
            f"<rss version='2.0'><channel>{listed}</channel></rss>", content_type="application/rss+xml"
        )

    site = answer({})
    site.routes["/feed"] = feed((1, "Dogs may travel"), (2, "Fog"))
    crawl(webmine, site, path="/feed")
    assert [(row["key"], row["url"], row["title"], row["published"]) for row in items(webmine)] == [
        ("n-1", f"{site.url}/notices#1", "Dogs may travel", "2024-03-01"),
        ("n-2", f"{site.url}/notices#2", "Fog", "2024-03-02"),
    ]
    site.routes["/feed"] = feed((3, "Swifts"), (2, "No sailing in fog"))
    crawl(webmine, site, path="/feed")
    assert latest_changes(webmine, 2) == {
        ("n-3", "new", "", None, None),
        ("n-2", "changed", "title", "Fog", "No sailing in fog"),
    }


def test_a_json_import_keeps_unknown_keys(store, tmp_path):
    rows = [{"text": f"Note {n}", "fee": f"£{n},250.00", "seen": {"by": "Ada"}, "n": n} for n in (1, 2)]
    (tmp_path / "notes.json").write_text(json.dumps(rows))
    api.import_paths(store, "notes", [tmp_path / "notes.json"])
    api.export_table(store, "notes", "pages", tmp_path / "pages.jsonl")
    api.import_paths(store, "again", [tmp_path / "pages.jsonl"])
    frame = api.read_table(store, "again", "pages")
    assert frame.fields[0] == {"fee": "£1,250.00", "seen": {"by": "Ada"}, "n": 1}
    assert (list(frame.fee), list(frame.n)) == ([1250, 2250], [1, 2])
