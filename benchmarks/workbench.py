"""How fast `webmine serve` answers with 50,000 documents, and how soon its map can be used."""

import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
from scrapy.settings import Settings
from sqlalchemy import func, insert, select

from benchmarks.datasets import argument_parser, read_rows
from tests.commands import Webmine
from tests.web.driving import browsing, workbench
from webmine.crawling.browser.programs import find_programs
from webmine.features.categories import Recipe, cluster_collection
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.sets import save_set
from webmine.features.report.report import write_report
from webmine.pages.document import Document
from webmine.store.database import Collection, Store
from webmine.store.pages import collection_sizes, save_pages
from webmine.store.prepared import PreparedPage, prepare_page
from webmine.store.ranking.embedding import text_digest
from webmine.store.schema import embedded_pages, pages, passage_vectors
from webmine.text.meaning.model import load_model
from webmine.text.passages import cut_passages

COLLECTION = "large"
TARGET_SECONDS = 1 / 3
QUESTION_SECONDS = 1 / 2
REAL_VECTORS = 500
REPEATS = 7
REQUESTS = {
    "all pages": ("explore", {}),
    "a rare word": ("explore", {"q": "satellite"}),
    "a phrase": ("explore", {"q": '"prime minister"'}),
    "AND, OR, NOT": ("explore", {"q": "(film OR music) award NOT oscar"}),
    "a common word": ("explore", {"q": "time"}),
    "a word in nearly every page": ("explore", {"q": "the"}),
    "a phrase of such words": ("explore", {"q": '"of the"'}),
    "NOT alone": ("explore", {"q": "NOT people"}),
    "site, dates and category": (
        "explore",
        {"q": "people", "site": "s3.test", "since": "2005", "category": 1},
    ),
    "a list-valued field": ("explore", {"q": "people", "field": "bench", "value": "judge 7"}),
    "that field alone": ("explore", {"field": "bench", "value": "judge 7"}),
    "within a set, newest first": ("explore", {"q": "time", "set": "people", "order": "newest"}),
    "more like a page": ("explore", {"like": "http://s0.test/0"}),
    "a misspelled word": ("explore", {"q": "satelite"}),
    "a star and NEAR": ("explore", {"q": "govern* NEAR elect*"}),
    "a question in the box": ("explore", {"q": "can the police search a house without asking the owner"}),
    "a question of common words": ("explore", {"ask": "how much time do people need to get a good new job"}),
    "a category": ("categories/1", {}),
    "its 50th page": ("categories/1", {"page": 50}),
    "all categories, with the map": ("categories", {}),
}


def documents(data: Path) -> Iterator[PreparedPage]:
    """Without end: each joins two texts on one subject, and has a made-up site, date and field."""
    by_label = defaultdict(list)
    for name in ("bbc", "20ng"):
        for row in read_rows(data / "topics" / f"{name}.jsonl.xz"):
            by_label[row["label"]].append(row["text"][:5000])
    rng, groups = random.Random(0), list(by_label.values())
    for number in range(10**9):
        text = "\n".join(rng.sample(rng.choice(groups), 2))
        published = date(2000, 1, 1) + timedelta(rng.randrange(3650))
        fields = {"bench": [f"Judge {judge}" for judge in rng.sample(range(40), 3)]}
        document = Document(text, text.strip().partition("\n")[0][:80], published, fields=fields)
        yield prepare_page(document, f"http://s{number % 200}.test/{number}")


def fill(store: Store, data: Path, size: int) -> None:
    made = islice(documents(data), size)
    while batch := list(islice(made, 1000)):
        with store.write() as connection:
            save_pages(connection, COLLECTION, batch)
    cluster_collection(Collection(store, COLLECTION), Recipe(k=25))
    save_set(Collection(store, COLLECTION), "people", Criteria("people"))


def fill_vectors(store: Store) -> None:
    """Give every passage a vector. To save the time of embedding them all, a few real ones are repeated."""
    model = load_model().model
    if model is None:
        raise SystemExit("The questions need the embedding model.")
    with store.write() as connection:
        if connection.scalar(select(func.count()).select_from(embedded_pages)):
            return
        stored = connection.execute(select(*pages.c["id", "title", "text"])).all()
        texts = [
            (page.id, each.in_context(page.title)) for page in stored for each in cut_passages(page.text)
        ]
        start = time.process_time()
        real = model.embed([text for _, text in texts[:: max(len(texts) // REAL_VECTORS, 1)]])
        each_ms = (time.process_time() - start) / len(real) * 1000
        print(f"{len(texts):,} passages; one takes {each_ms:.0f} CPU ms.")
        keys = dict.fromkeys((page_id, text_digest(text)) for page_id, text in texts)
        connection.execute(
            insert(passage_vectors).values(model=model.key),
            [
                {"page_id": page_id, "digest": digest, "vector": vector.tobytes()}
                for (page_id, digest), vector in zip(keys, cycle(real), strict=False)
            ],
        )
        marks = insert(embedded_pages).values(model=model.key, embedded_at=0)
        connection.execute(marks, [{"page_id": page.id} for page in stored])


def time_requests(url: str) -> None:
    opener = build_opener(ProxyHandler({}))
    [server] = psutil.Process().children()
    print(f"{'Milliseconds, over HTTP':34}{'first':>8}{'median':>8}{'CPU':>8}  (the server's, median)")
    for name, (path, query) in REQUESTS.items():
        seconds, cpu = [], []
        for _ in range(REPEATS):
            start, spent = time.perf_counter(), sum(server.cpu_times()[:2])
            with opener.open(f"{url}{path}?{urlencode({'collection': COLLECTION, **query})}") as answer:
                answer.read()
            seconds.append(time.perf_counter() - start)
            cpu.append(sum(server.cpu_times()[:2]) - spent)
        target = QUESTION_SECONDS if "question" in name else TARGET_SECONDS
        verdict = "" if median(seconds) < target else "  over the target"
        figures = "".join(f"{value * 1000:8.0f}" for value in (seconds[0], median(seconds), median(cpu)))
        print(f"{name:34}{figures}{verdict}", flush=True)


def time_map(url: str) -> None:
    with browsing(find_programs(Settings())) as user:
        start = time.perf_counter()
        user.open(f"{url}categories?collection={COLLECTION}")
        user.wait_for_charts()
        drawn = time.perf_counter()
        user.click_mark()
        opened = time.perf_counter()
    print(f"The map is drawn after {drawn - start:.1f} s; a click opens its page in {opened - drawn:.1f} s.")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=50_000)
    parser.add_argument("--store", type=Path, help="a folder in which to keep the store for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.store or Path(scratch)
        with Store(folder, f"sqlite:///{folder / 'webmine.db'}") as store:
            with store.read() as connection:
                size = collection_sizes(connection).get(COLLECTION)
            if not size:
                fill(store, arguments.data, size := arguments.documents)
            fill_vectors(store)
            start = time.process_time()
            megabytes = write_report(Collection(store, COLLECTION)).stat().st_size / 1e6
            spent = time.process_time() - start
            print(f"{size:,} documents. The report takes {spent:.1f} CPU s and {megabytes:.1f} MB.")
        with workbench(Webmine(folder)) as url:
            time_requests(url)
            time_map(url)


if __name__ == "__main__":
    main()
