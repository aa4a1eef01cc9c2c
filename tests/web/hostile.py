"""A collection that has something for every page of the app, with markup in all of its text."""

from datetime import date

from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import insert, update

from tests.features.categories.subjects import text
from tests.searches import add_search
from webmine.features.categories import (
    Recipe,
    classify_pages,
    cluster_collection,
    delete_category,
    rename_category,
)
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.sets import save_set
from webmine.features.housekeeping.queries import Removal, add_removals
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.features.tables import update_items
from webmine.pages.document import Document, Record
from webmine.pages.filter.profile import Profile
from webmine.store.database import Collection
from webmine.store.packing import compress
from webmine.store.pages import save_pages, save_sources
from webmine.store.prepared import Source, prepare_page
from webmine.store.profiles import save_profile
from webmine.store.runs import Status, start_run, update_run
from webmine.store.schema import crawls, frontier, results

EVIL = "\"'></script></textarea></title><evil evil=1>{{7*7}}&#?%"
COLLECTION = f"c/{EVIL}"
SCRIPT_URL = "javascript:alert(1)//<evil>"
SOURCE = (
    "<html><head><link rel=preconnect href='{other}'><link rel=stylesheet href='{other}/a.css'>"
    "<meta http-equiv=refresh content='0;url={other}'><base href='{other}'>"
    "<script src='{other}/a.js'></script>"
    "<style>@import url({other}/b.css); body{{background:url({other}/b.png)}}</style></head>"
    "<body onload=\"document.write('ran')\"><main><p>The referee gave a penalty.</p><img src='{other}/a.png'>"
    "<iframe src='{other}/f'></iframe><a href='{other}/away'>away</a></main>"
    "<aside><p>Play at our casino tonight.</p></aside><script>document.write('ran')</script></body></html>"
)


def fill(store):
    _add_pages(store, range(8))
    cluster_collection(Collection(store, COLLECTION), Recipe(k=2, by="paragraph"), taxonomy=EVIL)
    cluster_collection(Collection(store, COLLECTION), Recipe(k=3))
    delete_category(Collection(store, COLLECTION), 3)
    rename_category(Collection(store, COLLECTION), 1, EVIL)
    _add_pages(store, range(8, 10))
    classify_pages(Collection(store, COLLECTION))
    for first in (0, 1):
        found = {f"http://r.test/{n}?{EVIL}": text("space", n) for n in range(first, first + 5)}
        add_search(store, f"orbit {EVIL}", {SCRIPT_URL: text("space", 9), **found, EVIL: None}, COLLECTION)
        with store.write() as connection:
            connection.execute(update(results).values(title=EVIL, detail=EVIL))
        assign_tiers(Collection(store, COLLECTION))
    _add_crawl(store)
    update_items(Collection(store, COLLECTION))
    for name in (EVIL, "plain"):
        save_set(Collection(store, COLLECTION), name, Criteria(f"goal OR {EVIL}"))
    save_profile(store, "mine", Profile(("goal",), ("casino", "x <evil evil=1>"), placeholder=EVIL[:25]))


def injected(html):
    """The elements that hostile text would have made if it were taken as markup or as a link."""
    found = LexborHTMLParser(html).css("evil, [evil], [href^=javascript i], [src^=javascript i]")
    return [node.html for node in found]


def _add_pages(store, numbers):
    pages = []
    for number in numbers:
        for subject in ("sport", "law"):
            document = Document(
                f"{text(subject, number)}\n\n{EVIL} {text(subject, -number)}",
                f"{subject} {EVIL}",
                date(2000 + number, 1, 1),
                records=[Record(EVIL, fields={EVIL: EVIL, "link": SCRIPT_URL})],
                fields={EVIL: [f"{subject} {EVIL}"]},
            )
            if subject == "law":
                document.text += f" {EVIL} AIR 1973 SC {number + 1}."
                document.fields |= {"bench": [EVIL], "sections": [EVIL], "citations": [f"1973 AIR {number}"]}
            body = SOURCE.format(other="http://other.test").encode()
            url = f"http://{subject}.test/{number}?{EVIL}"
            pages.append(
                prepare_page(document, url, body=body, content_type="text/html", label=subject + EVIL)
            )
    with store.write() as connection:
        save_pages(connection, COLLECTION, pages)


def _add_crawl(store):
    """A focused crawl in its second round."""
    job = {"collection": COLLECTION, "spider": "focused", "key": "", "scope": "", "state": "finished"}
    visit = {"host": EVIL, "state": "done", "cost": 0, "depth": 0, "round": 2, "hub": 1, "pagerank": 1}
    endings = [
        ("ok", "new", 0.9),
        ("ok", "changed", 0.8),
        ("off topic", None, 0.1),
        ("timeout", "gone", None),
    ]
    with store.write() as connection:
        crawl_id = connection.scalar(insert(crawls).values(round=2, spent=0, **job).returning(crawls.c.id))
        for outcome, change, relevance in endings:
            ending = {"outcome": outcome, "change": change, "relevance": relevance, "detail": EVIL}
            url = f"{SCRIPT_URL}{change}"
            connection.execute(insert(frontier).values(crawl_id=crawl_id, url=url, **visit, **ending))
        save_sources(
            connection, COLLECTION, {SCRIPT_URL + "scan": Source("application/pdf", compress(b"%PDF"))}
        )
        add_removals(connection, COLLECTION, {EVIL + "x": Removal(EVIL + "x", is_site=True)})
        run_id = start_run(connection, "focused", COLLECTION, {EVIL: EVIL}, None)
        update_run(connection, run_id, Status.FAILED, error=EVIL, counts={EVIL: 1})
