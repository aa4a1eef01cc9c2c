"""Made-up shops in five layouts and three ways of writing numbers, whose products can be changed."""

import json
import random
import re
from dataclasses import dataclass, field
from html import escape

from tests.servers import Reply

_KINDS = "kettle lantern saddle compass hammock trowel teapot anvil ladder easel barrel basket"
_QUALITIES = "Copper Oak Linen Pocket Folding Rustic Enamel Walnut Coastal Alpine Woven Slate"
_MENU = "".join(
    f"<li><a href='/#{name}'>{name}</a></li>" for name in ("Home", "About", "Delivery", "Contact")
)


def english(amount: float) -> str:
    return f"£{amount:,.2f}"


def german(amount: float) -> str:
    return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))


def indian(amount: float) -> str:
    whole, cents = f"{amount:.2f}".split(".")
    grouped = re.sub(r"(?<=\d)(?=(\d\d)*\d{3}$)", ",", whole)
    return f"₹{grouped}.{cents}".removesuffix(".00")


CONVENTIONS = {"english": english, "german": german, "indian": indian}
# What holds the products, one product, and an advertisement.
LAYOUTS = {
    "cards": (
        "<div class='grid'>{}</div>",
        "<div class='card'><a href='{link}'><img src='/i/{sku}.jpg'></a><h3><a href='{link}'>{name}</a></h3>"
        "<span class='sku'>{sku}</span><p class='price'>{price}</p><p class='stock'>{stock}</p>"
        "<button>Add to basket</button></div>",
        "<div class='card sponsored'><h3><a href='http://127.0.0.1:9/win'>Win a cruise</a></h3></div>",
    ),
    "table": (
        "<table><thead><tr><th>SKU</th><th>Name</th><th>Price</th><th>Stock</th></tr></thead>{}</table>",
        "<tr><td>{sku}</td><td><a href='{link}'>{name}</a></td><td>{price}</td><td>{stock}</td></tr>",
        "<tr><td colspan=4><a href='http://127.0.0.1:9/win'>Win a cruise</a></td></tr>",
    ),
    "labels": (
        "<ul>{}</ul>",
        "<li><a href='{link}'>{name}</a><p><b>SKU:</b> {sku}</p><p><b>Price:</b> {price}</p>"
        "<p>Stock: {stock}</p></li>",
        "<li><a href='http://127.0.0.1:9/win'>Win a cruise</a><p>Enter today</p></li>",
    ),
    "definitions": (
        "<dl>{}</dl>",
        "<dt><a href='{link}'>{name}</a></dt><dd class='sku'>{sku}</dd><dd class='price'>{price}</dd>"
        "<dd class='stock'>{stock}</dd>",
        "<div class='ad'>Win a cruise</div>",
    ),
    "rows": (
        "<section>{}</section>",
        "<div class='col-md-4'><article><h2><a href='{link}'>{name}</a></h2><div class='meta'>"
        "<span class='sku'>{sku}</span> <span class='price'>{price}</span></div>"
        "<small class='stock'>{stock}</small></article></div>",
        "<div class='col-md-4'><aside class='promo'><h2>Win a cruise</h2><p>Enter today</p></aside></div>",
    ),
}


def product(number: int) -> dict:
    chance, kinds, qualities = random.Random(number), _KINDS.split(), _QUALITIES.split()
    name = f"{qualities[number % 12]} {kinds[number // 12 % 12]}" + f" {number // 144}" * (number >= 144)
    price = chance.choice([chance.randrange(100, 99_999) / 100, chance.randrange(1000, 300_000), 1429.5])
    return {"sku": f"{number + 700:05d}", "name": name, "price": price, "stock": chance.randrange(1, 90)}


@dataclass
class Shop:
    """A function of a request, to be served. `instead` has the answers that replace its own, by target."""

    layout: str = "cards"
    convention: str = "english"
    size: int = 14
    a_page: int = 6
    has_own_pages: bool = False
    instead: dict = field(default_factory=dict)

    def __post_init__(self):
        self.products = [product(number) for number in range(self.size)]

    def __call__(self, asked):
        if asked.target in self.instead:
            return self.instead[asked.target]
        if asked.path == "/shop":
            return self.listing(int(asked.query.get("page", 1)))
        own = (one for one in self.products if self.has_own_pages and asked.path == f"/product/{one['sku']}")
        return next(map(self.own_page, own), None)

    def listing(self, number):
        holder, _, advertisement = LAYOUTS[self.layout]
        if not (entries := list(map(self.entry, self.products[(number - 1) * self.a_page :][: self.a_page]))):
            return Reply("Not found", 404)
        entries.insert(2, advertisement * (number == 2))
        if self.layout == "rows":
            entries = [
                f"<div class='row'>{''.join(entries[n : n + 3])}</div>" for n in range(0, len(entries), 3)
            ]
        has_next = number * self.a_page < len(self.products)
        pager = f"<nav class='pager'><a href='/shop?page={number + 1}'>Next</a></nav>" * has_next
        return shop_page(f"All goods, page {number}", holder.format("".join(entries)) + pager)

    def entry(self, one):
        price = one["price"] if isinstance(one["price"], str) else CONVENTIONS[self.convention](one["price"])
        shown = one | {"name": escape(one["name"]), "price": price, "link": f"/product/{one['sku']}"}
        return LAYOUTS[self.layout][1].format(**shown)

    def own_page(self, one):
        data = json.dumps(
            {"@type": "Product", "brand": f"Maker {one['sku'][-1]}", "offers": {"price": one["price"]}}
        )
        related = "".join(map(self.entry, [other for other in self.products[:5] if other is not one]))
        return shop_page(
            escape(one["name"]),
            f"<script type='application/ld+json'>{data}</script><p>A {escape(one['name'])} made to last.</p>"
            f"<p class='weight'>{one.get('weight', 2)} kg</p><h2>You may also like</h2>"
            + LAYOUTS[self.layout][0].format(related),
        )


def shop_page(title, body):
    return (
        f"<!doctype html><title>{title}</title><header><nav><ul>{_MENU}</ul></nav></header>"
        f"<main><h1>{title}</h1>{body}</main><footer>The Harbour Stores, since 1921</footer>"
    )
