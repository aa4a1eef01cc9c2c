import json

from selectolax.lexbor import LexborHTMLParser

from benchmarks.shops import Shop
from tests.features.tables.walking import latest_changes, rows_of, walk
from tests.web.hostile import EVIL, injected
from tests.web.visiting import client_for, notice, post, texts

PRICE, STOCK = 4, 5  # their places among the fields


def names(response):
    return [name.split()[0] for name in texts(response.text, ".items td:first-child")]


def test_the_table_is_sorted_and_filtered_by_type(any_store):
    shop = Shop(convention="german", size=5)
    for one, price in zip(shop.products, [1200, 9.5, "Auf Anfrage", 80, 300], strict=True):
        one["price"] = price
    shop.products[3]["name"] = "Größer 100%"
    walk(any_store, shop)
    get = client_for(any_store).get
    assert names(get(f"/items?sort={PRICE}")) == ["Oak", "Größer", "Folding", "Copper", "Linen"]
    assert names(get(f"/items?sort={PRICE}&down=1&field={PRICE}&least=80&most=1.000")) == [
        "Folding",
        "Größer",
    ]
    assert names(get("/items?q=GRÖßER 0%")) == ["Größer"]
    assert names(get("/items?gone=1&sort=99")) == []
    assert "no bound" in get(f"/items?field={PRICE}&least=cheap").text


def test_renamed_and_hidden_columns_outlast_a_crawl(store):
    walk(store, shop := Shop(size=4))
    client, address = client_for(store), "/items/columns?listing=1"
    assert "already" in notice(post(client, address, **{f"name{PRICE}": "Title", f"shown{PRICE}": "on"}))
    saved = post(client, address, **{f"name{PRICE}": "Cost", f"shown{PRICE}": "on", f"name{STOCK}": "stock"})
    assert texts(saved.text, ".items th a") == ["title", "image", "sku", "Cost"]
    old = shop.products[0]["price"]
    shop.products[0] |= {"price": 3, "stock": 0}
    walk(store, shop)
    assert list(rows_of(store)[0])[6:] == ["image", "title", "sku", "cost", "cost_currency"]
    assert latest_changes(store, 4) == {("00700", "changed", "cost", old, 3)}
    download = LexborHTMLParser(saved.text).css_first("a[href*='items.csv']").attributes["href"]
    assert "Cost,Cost_currency" in client.get(download).text


def test_an_items_history_has_a_chart_and_its_text_stays_text(store):
    shop = Shop(size=4)
    for price, name in [(10, "Plain"), (12.5, EVIL), (8, EVIL)]:
        shop.products[0] |= {"price": price, "name": name}
        walk(store, shop)
    client = client_for(store)
    page = client.get("/items/item?id=1").text
    assert texts(page, ".history li")[0] == "price: £12.50 → £8.00"
    assert json.loads(texts(page, ".chart script")[0])["data"][0]["y"] == [10, 12.5, 8, 8]
    assert not injected(page) and not injected(client.get("/items").text)
    assert client.get("/items/item?id=99").status_code == 404
