"""A word that a pipeline takes out of a page's text is nowhere: not on disk, in an export or on a screen."""

import json
import lzma
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.commands import NO_DELAY
from tests.extending import write_package
from tests.servers import Reply, page
from tests.spiders.helpers import prose
from tests.web.visiting import client_for
from webmine import api
from webmine.store.packing import zstd
from webmine.store.prepared import digest_of

SECRET = "quokkawix"  # it is its own stem
ON = {"ITEM_PIPELINES": json.dumps({f"{__name__}.Redact": 250})}
TABLES = ("results", "pages", "records", "runs", "fetches", "passages", "citations", "changes", "versions")


class Redact:
    def process_item(self, item):
        item["text"] = re.sub(rf"(?i){SECRET}", "[name]", item["text"])
        return item


def notice(seed, news="", name=SECRET):
    product = {"@context": "https://schema.org", "@type": "Product", "name": f"Boat of {name}", "sku": "B7"}
    cards = "".join(
        f'<li class="card"><a href="/berth/{n}">Berth {n} of {name}</a><p>{prose(f"{seed}-{n}", 12)}</p>'
        f'<span class="price">${n}0</span></li>'
        for n in range(1, 7)
    )
    return f"""<!doctype html><title>Harbour dues of {name.title()}</title>
        <script type="application/ld+json">{json.dumps(product)}</script>
        <main><p>The harbour dues are owed by {name} for the boat. {prose(seed)}</p>
        <h2 id="ask-{name}">Questions</h2><p>{prose(f"{seed}b")} {news}</p>
        <h2>About {name}</h2><p>{prose(f"{seed}c")}</p><ul>{cards}</ul></main>"""


def tagged(bodies):
    """Routes that answer 304 while a page is the same."""

    def answer(asked):
        if (body := bodies.get(asked.path)) is None:
            return None
        tag = f'"{hash(body)}"'
        is_same = asked.headers.get("If-None-Match") == tag
        return Reply("" if is_same else body, 304 if is_same else 200, {"ETag": tag})

    return answer


def unpacked(data):
    yield data
    for frame in re.finditer(re.escape(zstd.compress(b"")[:4]), data):
        with suppress(zstd.ZstdError):
            yield zstd.ZstdDecompressor().decompress(data[frame.start() :])


def leaks(store, collection):
    """The places that have the word."""
    places, folder = {}, store.directory.parent / "out"
    with closing(sqlite3.connect(store.directory / "webmine.db")) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            cells = (cell for row in database.execute(f"SELECT * FROM {table}") for cell in row)
            packed = (cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells)
            places[table] = b" ".join(part for cell in packed for part in unpacked(cell))
        page_ids = [page_id for (page_id,) in database.execute("SELECT id FROM pages")]
    folder.mkdir(exist_ok=True)
    for table in TABLES:
        api.export_table(store, collection, table, folder / f"{table}.jsonl")
    api.save_originals(store, collection, folder)
    app = client_for(store).application
    screens = {
        re.sub(r"<[^>]*collection>", collection, rule.rule)
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods
    }
    for screen in (screen for screen in screens if "<" not in screen):
        views = ("text", "left-out", "records", "original") if screen.endswith("/page") else ("",)
        for page_id in page_ids if "/page" in screen else [0]:
            for view in views:
                asked = {"c": collection, "collection": collection, "id": page_id, "view": view}
                places[f"{screen} {page_id} {view}"] = app.test_client().get(screen, query_string=asked).data
    assert any(b"[name]" in shown for place, shown in places.items() if place.endswith(" text"))
    for path in (*store.directory.rglob("*"), *folder.iterdir()):
        if path.is_file() and not path.name.endswith("-shm"):
            places[path.name] = b" ".join(unpacked(path.read_bytes()))
    return sorted(place for place, content in places.items() if SECRET.encode() in content.lower())


def rows(store, collection, table):
    path = store.directory.parent / "rows.jsonl"
    api.export_table(store, collection, table, path)
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_pipeline_added_later_leaves_nothing_and_changes_are_still_told(webmine, serve, store):
    bodies = {f"/{n}": notice(n) for n in range(4)} | {"/clean": notice("clean", name="nobody")}
    bodies["/"] = page("Index", prose("index"), list(bodies))
    site = serve(tagged(bodies))
    crawl = {"url": site.url, "deny": "berth"}
    webmine.crawl("site", **crawl)
    bodies["/0"] = notice(0, f"A fine was paid by {SECRET} in May.")
    webmine.crawl("site", cluster="no", **crawl)
    assert SECRET in json.dumps(rows(store, "site", "versions"))

    webmine.crawl("site", ON, **crawl)

    assert leaks(store, "site") == []
    by_path = {row["url"].removeprefix(site.url): row for row in rows(store, "site", "pages")}
    assert by_path["/1"]["title"] == "Harbour dues of …"
    assert "B7" in str(by_path["/1"]["fields"])
    assert api.save_originals(store, "site", store.directory.parent / "originals") == (2, 4)
    assert any(row["heading"].endswith("Questions") for row in rows(store, "site", "passages"))

    bodies["/1"] = notice(1, f"A new crane was ordered by {SECRET} today.")
    bodies["/clean"] = notice("clean", f"A new buoy was laid by {SECRET} today.", "nobody")
    site.log.clear()
    webmine.crawl("site", ON, cluster="no", **crawl)
    webmine.run("reread", "--keep", "all")

    assert all(asked.headers["If-None-Match"] for asked in site.log if asked.path in bodies)
    told = json.dumps(rows(store, "site", "changes"))
    assert "crane was ordered by [name]" in told and "buoy was laid by [name]" in told
    assert leaks(store, "site") == []


def test_the_engines_words_about_an_edited_page_go(webmine, serve, store):
    site = serve({"/": notice(1)})
    hit = {"url": f"{site.url}/", "title": f"By {SECRET}", "content": f"Dues are owed by {SECRET}."}
    engine = serve({"/search": Reply(json.dumps({"results": [hit]}), content_type="application/json")})

    webmine.crawl("search", ON, keyword="harbour dues", engine_url=engine.url, results=1, cluster="no")

    assert leaks(store, "search") == []


def test_a_focused_crawl_keeps_neither_the_word_nor_a_link_text_with_it(webmine, serve, store, tmp_path):
    site = serve({"/": notice(1)})
    (examples := tmp_path / "examples").mkdir()
    (examples / "dues.txt").write_text(f"The harbour dues are owed for the boat. {prose(1)}")

    webmine.crawl("focused", ON, url=site.url, examples=examples, threshold=0, max_pages=1, cluster="no")

    assert leaks(store, "focused") == []


@pytest.mark.slow
def test_a_released_store_loses_the_source_of_an_edited_page_and_no_other(tmp_path):
    (folder := tmp_path / "old").mkdir()
    released = Path(__file__).parents[1] / "store" / "released" / "0002.db.xz"
    (folder / "webmine.db").write_bytes(lzma.decompress(released.read_bytes()))
    with closing(sqlite3.connect(folder / "webmine.db")) as database, database:
        [(sources,)] = database.execute("SELECT count(*) FROM sources")
        page_id, url = database.execute("SELECT id, url FROM pages WHERE collection = 'club'").fetchone()
        text, body = "Dues are owed by [name].", zstd.compress(notice(1).encode())
        records = zstd.compress(json.dumps([{"text": SECRET, "region": 0, "fields": {}}]).encode())
        outline = zstd.compress(json.dumps([["heading", 0, SECRET, 0, 1, ""]]).encode())
        database.execute(
            "UPDATE pages SET text = ?, digest = ? WHERE id = ?", (text, digest_of(text), page_id)
        )
        database.execute("UPDATE sources SET body = ? WHERE url = ? AND collection = 'club'", (body, url))
        database.execute(
            "UPDATE page_parts SET records = ?, outline = ? WHERE page_id = ?", (records, outline, page_id)
        )

    with api.Store(folder) as store:
        saved = [
            api.save_originals(store, one.name, tmp_path / one.name) for one in api.list_collections(store)
        ]
        assert sum(one.files for one in saved) == sources - 1
        assert leaks(store, "club") == []


def run_spider(webmine, path, site):
    settings = [word for name, value in NO_DELAY.items() for word in ("-s", f"{name}={value}")]
    return webmine.scrapy(
        "runspider",
        path,
        "-a",
        f"url={site.url}/",
        "-a",
        "cluster=no",
        *settings,
        "-O",
        webmine.directory / "feed.jsonl",
    )


def test_a_spiders_own_text_beside_html_leaves_nothing(webmine, serve, store, tmp_path):
    (tmp_path / "own.py").write_text(f"""
import scrapy

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        text = "\\n".join(response.css("main > p::text").getall()).replace("{SECRET}", "[name]")
        yield {{"url": response.url, "html": response.text, "text": text}}
""")
    run_spider(webmine, tmp_path / "own.py", serve({"/": notice(1)}))

    assert leaks(store, "own") == []
    assert rows(store, "own", "pages")[0]["title"] == "Harbour dues of …"


def test_the_manuals_spider_passes_over_links_that_are_no_pages(webmine, serve, store, tmp_path):
    links = ["mailto:clerk@example.org", "tel:+15550100", "javascript:void(0)", "/next"]
    site = serve({"/": page("Dues", prose(1), links), "/next": page("Ferries", prose(2))})
    write_package(tmp_path)

    log = run_spider(webmine, tmp_path / "gazette" / "spider.py", site).stderr

    assert "Traceback" not in log
    assert [row["outcome"] for row in rows(store, "gazette", "fetches")] == ["ok", "ok"]
