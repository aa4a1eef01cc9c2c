"""Items through whole crawls."""

import json

import pytest

from benchmarks.shops import Shop, product, shop_page
from tests.features.tables.walking import goods, latest_changes, rows_of
from tests.servers import Reply, redirect
from webmine import api
from webmine.settings import ITEM_PIPELINES

QUICK = {"WEBMINE_WORKERS": 1, "RETRY_ENABLED": 0, "CLOSESPIDER_PAGECOUNT": 60}


def crawl(webmine, site, spider="site", path="/shop", settings=None, **arguments):
    settings = QUICK | (settings or {})
    done = webmine.crawl(
        spider, settings, False, url=site.url + path, collection="shop", cluster="no", **arguments
    )
    assert "Traceback" not in done.stderr and "Items: " in done.stdout, done.stdout + done.stderr
    return done


def test_a_shop_is_crawled_in_part_and_whole(webmine, answer, store):
    site = answer(shop := Shop(size=13))
    crawl(webmine, site)
    assert goods(rows_of(store)) == goods(shop.products)
    old, shop.products[0]["price"], shop.products[1] = shop.products[0]["price"], 5, product(20)
    assert "stay as it was not read whole" in crawl(webmine, site, max_pages=1).stdout
    assert latest_changes(store, 13) == {
        ("00700", "changed", "price", old, 5),
        ("00720", "new", "", None, None),
    }
    assert "1 gone item" in crawl(webmine, site).stdout

    told = f"price: £{old} → £5.00"
    assert told in webmine.run("changes").stdout
    for suffix in ("html", "atom"):
        digest = (store.directory / "digests" / f"shop.{suffix}").read_text()
        assert "1 changed item, 1 new item" in digest and f"£{old}" in digest and "Oak kettle" in digest
    webmine.run("export", "items", "--listing", "shop", "--gone", "-o", path := store.directory / "all.jsonl")
    assert [json.loads(line)["sku"] for line in path.open() if json.loads(line)["gone_at"]] == ["00701"]


class Redacting:
    def process_item(self, item):
        item["text"] = item["text"].replace("Linen", "")
        return item


def test_a_page_that_a_pipeline_changed_gives_no_items(webmine, answer, store):
    site = answer(shop := Shop(size=12))
    crawl(webmine, site)
    pipelines = ITEM_PIPELINES | {f"{__name__}.Redacting": 150}
    crawl(webmine, site, settings={"ITEM_PIPELINES": json.dumps(pipelines)})
    assert goods(rows_of(store)) == goods(shop.products[6:])
    assert (
        "Linen"
        not in str(rows_of(store, "item_changes")) + (store.directory / "digests/shop.html").read_text()
    )


def test_own_pages_add_their_fields_and_no_rows(webmine, answer, tmp_path, store):
    site = answer(shop := Shop(size=8, has_own_pages=True))
    (fields := tmp_path / "fields.toml").write_text('weight = ".weight"\nstock = "substring(//h1, 1, 3)"')
    crawl(webmine, site, fields=fields, item_key="SKU")
    rows = rows_of(store)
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
    assert latest_changes(store, 8) == {("00702", "changed", "weight", 2, 3)}


@pytest.mark.parametrize("past_the_end", ["empty", "the last page"])
def test_a_paged_api_gives_items_and_ends(webmine, answer, store, past_the_end):
    things = [{"id": n, "name": f"Buoy {n}", "size": {"kg": 1.125 + n}, "is_lit": n > 0} for n in range(7)]

    def api_page(asked):
        number = int(asked.query.get("n", 0))
        number = min(number, 3) if past_the_end == "the last page" else number
        answer = {"facets": [{"name": "all"}], "results": things[3 * number - 3 :][:3]}
        return (number and Reply(json.dumps(answer), content_type="application/json")) or None

    site = answer(api_page)
    crawl(webmine, site, "iterate", "/api?n={n}")
    assert [(row["key"], row["id"], row["size.kg"], row["is_lit"]) for row in rows_of(store)] == [
        (str(n), n, 1.125 + n, n > 0) for n in range(7)
    ]
    assert len(site.fetched()) <= 10
    things[3]["size"]["kg"] = 9
    things[0] = {"id": 8, "name": "Buoy 8"}
    crawl(webmine, site, "iterate", "/api?n={n}")
    assert latest_changes(store, 7) == {
        ("3", "changed", "size.kg", 4.125, 9),
        ("0", "gone", "", None, None),
        ("8", "new", "", None, None),
    }


def test_a_paged_shop_that_repeats_its_short_last_page_keeps_it_and_ends(webmine, answer, store):
    shop = Shop(size=13)
    site = answer(lambda asked: shop.listing(min(int(asked.query["page"]), 3)) if asked.query else None)
    assert "pages ran out" in crawl(webmine, site, "iterate", "/shop?page={n}").stdout
    assert goods(rows_of(store)) == goods(shop.products)
    assert len(webmine.export("pages")) == 3 and len(site.fetched()) <= 6


@pytest.mark.parametrize("name", ["page", "p"])
def test_a_short_listing_with_empty_pages_after_it_ends_and_is_read_again(webmine, answer, store, name):
    shop = Shop(size=7)

    def page(asked):
        if (number := int(asked.query.get(name, 0))) in (1, 2):
            return shop.listing(number).replace("?page=", f"?{name}=")
        return shop_page(f"Page {number}", "<p>Come again.</p>") if number else None

    crawl(webmine, site := answer(page), "iterate", f"/shop?{name}={{n}}")
    assert len(site.fetched()) <= 6
    del shop.products[0]
    shop.products.append(product(20))
    crawl(webmine, site, "iterate", f"/shop?{name}={{n}}")
    assert {change[:2] for change in latest_changes(store, 7)} == {("00700", "gone"), ("00720", "new")}


def test_a_feeds_entries_are_items_and_none_goes_by_leaving_it(webmine, answer, store):
    def feed(*entries):
        listed = "".join(
            f"<item><title>{title}</title><link>{site.url}/notices#{n}</link>"
            f"<guid isPermaLink='false'>n-{n}</guid><pubDate>0{n} Mar 2024 10:00:00 +0000</pubDate></item>"
            for n, title in entries
        )
        return Reply(
            f"<rss version='2.0'><channel>{listed}</channel></rss>", content_type="application/rss+xml"
        )

    site = answer({})
    site.routes["/feed"] = feed((1, "Dogs may travel"), (2, "Fog"))
    crawl(webmine, site, path="/feed")
    assert [(row["key"], row["url"], row["title"], row["published"]) for row in rows_of(store)] == [
        ("n-1", f"{site.url}/notices#1", "Dogs may travel", "2024-03-01"),
        ("n-2", f"{site.url}/notices#2", "Fog", "2024-03-02"),
    ]
    site.routes["/feed"] = feed((3, "Swifts"), (2, "No sailing in fog"))
    crawl(webmine, site, path="/feed")
    assert latest_changes(store, 2) == {
        ("n-3", "new", "", None, None),
        ("n-2", "changed", "title", "Fog", "No sailing in fog"),
    }
