"""Items: real listings beside their records page by page, planted changes in made-up shops, and scale."""

import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import product as combinations
from pathlib import Path
from statistics import mean

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.record_scores import TrueRecords
from benchmarks.shops import CONVENTIONS, LAYOUTS, Shop, product
from tests.features.tables.walking import walk
from webmine import api
from webmine.features.tables import update_items
from webmine.features.tables.learning import learn_listings
from webmine.features.tables.regions import ListingPage, read_regions
from webmine.pages.document import Document
from webmine.pages.html import read_html
from webmine.pages.records.column_names import look_of
from webmine.store.database import Collection, Store
from webmine.store.packing import compress, pack
from webmine.store.pages import save_pages
from webmine.store.prepared import Source, prepare_page
from webmine.web.app import create_app

PARTS = ("real", "shops", "scale")
SIZES = (10_000, 100_000)


def tables_of(pages: list[dict]) -> dict[str, list[list[tuple[object, dict]]]]:
    """For each way, each page's rows, with the table that each is in. The pages get a listing's addresses."""
    listed = [ListingPage(n, f"http://site.test/list?page={n}") for n in range(len(pages))]
    records = [read_html(page["html"], at.url).records for page, at in zip(pages, listed, strict=True)]
    layouts = list(dict.fromkeys(record.layout for some in records for record in some))
    regions = []
    for page, at, own in zip(pages, listed, records, strict=True):
        source = Source("text/html; charset=utf-8", compress(page["html"].encode(errors="replace")))
        regions += read_regions(at, source, pack(own), layouts)
    rows = [(listing, row) for listing in learn_listings("site.test", regions) for row in listing.rows]
    return {
        "page by page": [[(tuple(record.fields), record.fields) for record in some] for some in records],
        "items": [[(listing, row.values) for listing, row in rows if row.page == at] for at in listed],
    }


def kinds_of_columns(rows: list[dict]) -> dict[str, str]:
    kinds = defaultdict(Counter)
    for row in rows:
        for name, value in row.items():
            if value:
                kinds[name]["address" if value.startswith("http") else look_of(value)] += 1
    return {name: counts.most_common(1)[0][0] for name, counts in kinds.items()}


def real_listings(data: Path) -> None:
    sites, scores = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for page in read_rows(data / "records" / "listings-2017.jsonl.xz"):
        sites[page["site"]].append(page)
    for number, pages in enumerate(sites.values()):
        for way, by_page in tables_of(pages).items():
            main_tables, kinds = set(), defaultdict(list)
            for page, rows in zip(pages, by_page, strict=True):
                texts = [" ".join(f"{n} {v}" for n, v in row.items() if v) for _, row in rows]
                f1 = TrueRecords(page["records"]).f1(texts)
                scores[way]["F1"].append(f1)
                scores[way][f"F1, {'odd' if number % 2 else 'even'} sites"].append(f1)
                [(largest, _)] = Counter(table for table, _ in rows).most_common(1) or [(None, 0)]
                main_tables.add(largest)
                for name, kind in kinds_of_columns([row for table, row in rows if table == largest]).items():
                    kinds[name].append(kind)
            scores[way]["sites with one set of columns"].append(len(main_tables) == 1)
            shared = [len(set(some)) == 1 for some in kinds.values() if len(some) > 1]
            scores[way]["columns of one kind on every page"] += shared
    for way, measures in scores.items():
        print(f"{way}: " + ", ".join(f"{name} {mean(values):.3f}" for name, values in measures.items()))


def planted_changes() -> None:
    exact = 0
    for layout, convention in combinations(LAYOUTS, CONVENTIONS):
        with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
            walk(store, shop := Shop(layout, convention, size=25, a_page=8))
            dearer, scarcer, withdrawn = shop.products[3], shop.products[24], shop.products.pop(9)
            planted = {
                (dearer["sku"], "changed", dearer["price"], 125000.5),
                (scarcer["sku"], "changed", scarcer["stock"], 0),
                (withdrawn["sku"], "gone", None, None),
                (product(40)["sku"], "new", None, None),
            }
            dearer["price"], scarcer["stock"] = 125000.5, 0
            shop.products = [product(40), *reversed(shop.products)]
            walk(store, shop)
            told = api.read_table(store, "shop", "item_changes")[25:]
            exact += sorted(planted) == sorted(
                zip(told.key.str[-5:], told.change, told.old, told.new, strict=True)
            )
    print(
        f"Shops whose second crawl told just what was planted: {exact} of {len(LAYOUTS) * len(CONVENTIONS)}"
    )


def scale(size: int) -> None:
    """From stored pages, in a process of its own for its peak of memory."""
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        shop, seconds = Shop(size=size, a_page=200), {}
        client = create_app(store, None).test_client()

        def timed(name, work):
            start = time.process_time()
            work()
            seconds[name] = time.process_time() - start

        records = read_html(shop.listing(1)).records[:1]  # which show the layout
        for number in range(1, size // shop.a_page + 1):
            url, body = f"http://shop.test/shop?page={number}", shop.listing(number).encode()
            page = prepare_page(Document("Goods", records=records), url, body=body, content_type="text/html")
            with store.write() as connection:
                save_pages(connection, "shop", [page])
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        timed("first update", lambda: update_items(Collection(store, "shop")))
        memory = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
        timed("export", lambda: api.export_table(store, "shop", "items", Path(folder, "items.parquet")))
        assert f"{size:,} items" in client.get("/items").text
        timed("screen", lambda: client.get("/items"))
        timed("sorted", lambda: client.get("/items?sort=4&down=1"))
        timed("filtered and sorted", lambda: client.get("/items?sort=4&q=oak&field=4&least=100"))
    print(
        f"{size:,} items: {memory:.0f} MB more; CPU s: "
        + ", ".join(f"{n} {s:.2f}" for n, s in seconds.items())
    )


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--size", type=int, help="measure only the scale, with this many items")
    asked = parser.parse_args()
    if asked.size:
        sys.exit(scale(asked.size))
    if "real" in asked.parts:
        real_listings(asked.data)
    if "shops" in asked.parts:
        planted_changes()
    for one in SIZES if "scale" in asked.parts else ():
        subprocess.run([sys.executable, "-m", "benchmarks.items", "--size", str(one)], check=True)
