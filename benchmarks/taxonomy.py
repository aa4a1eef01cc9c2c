"""Filing new articles under a taxonomy, edits against a new clustering, and speed on a large collection."""

import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from benchmarks.datasets import argument_parser, read_rows
from webmine.features.categories import (
    Recipe,
    category_names,
    cluster_collection,
    edits,
    map_points,
    members,
    require_taxonomy,
    reshaping,
    typical_examples,
)
from webmine.features.categories.classify import classify_pages
from webmine.features.transfer.importing import import_paths
from webmine.store.database import Collection, Store
from webmine.store.pages import stream_pages

COLLECTION = "bbc"
SEEDS = (0, 1, 2)

Article = dict[str, Any]


def add(store: Store, articles: list[Article]) -> None:
    """Without their labels."""
    path = store.directory / "articles.jsonl"
    path.write_text("".join(json.dumps({"url": a["url"], "text": a["text"]}) + "\n" for a in articles))
    import_paths(Collection(store, COLLECTION), [path])


def filed(store: Store) -> dict[str, str]:
    with store.read() as connection:
        names = category_names(connection, COLLECTION, None)
        return {page.url: names[page.id] for page in stream_pages(connection, COLLECTION, "id", "url")}


def file_a_third(store: Store, articles: list[Article], seed: int) -> str:
    shuffled = random.Random(seed).sample(articles, len(articles))
    first, second, third = shuffled[::3], shuffled[1::3], shuffled[2::3]
    add(store, first)
    cluster_collection(Collection(store, COLLECTION), Recipe(k=5, seed=seed))
    names = filed(store)
    pairs = Counter((names[article["url"]], article["label"]) for article in first)
    section_of = dict(pair for pair, _ in reversed(pairs.most_common()))  # the commonest in each category

    add(store, second)
    report = classify_pages(Collection(store, COLLECTION)).report
    names = filed(store)
    accuracy = sum(section_of[names[a["url"]]] == a["label"] for a in second) / len(second)

    sport = next(name for name, section in section_of.items() if section == "sport")
    moved = next(article["url"] for article in first if article["label"] == "business")
    edits.rename_category(Collection(store, COLLECTION), sport, "Sport")
    edits.move_pages(Collection(store, COLLECTION), [moved], "Sport")
    add(store, third)
    cluster_collection(Collection(store, COLLECTION), Recipe(k=8, seed=seed + 10))
    names = filed(store)
    inside = {url for url, name in names.items() if name == "Sport"}
    about = {article["url"] for article in articles if article["label"] == "sport"}
    share, purity = len(inside & about) / len(about), len(inside & about) / len(inside)
    return (
        f"seed {seed}: accuracy {accuracy:.1%} ({report.chosen}). After a new clustering the move "
        f"{'held' if moved in inside else 'was LOST'}, and the renamed category has "
        f"{share:.1%} of its section and is {purity:.1%} pure"
    )


def time_at_scale(store: Store, articles: list[Article], size: int) -> None:
    """Each page is a random half of the sentences of an article."""
    chance = random.Random(0)

    def page(number: int) -> Article:
        sentences = chance.choice(articles)["text"].split(". ")
        return {"url": f"p{number}", "text": ". ".join(chance.sample(sentences, (len(sentences) + 1) // 2))}

    def timed(name: str, work: Callable[[], object]) -> None:
        started = time.process_time()
        work()
        print(f"{name:32}{time.process_time() - started:7.2f} CPU s")

    add(store, [page(number) for number in range(size)])
    print(f"\n{size:,} pages")
    timed("cluster -k 20", lambda: cluster_collection(Collection(store, COLLECTION), Recipe(k=20)))
    taxonomy = require_taxonomy(Collection(store, COLLECTION))
    timed(
        "categories with examples",
        lambda: typical_examples(
            Collection(store, COLLECTION), require_taxonomy(Collection(store, COLLECTION))
        ),
    )
    timed(
        "pages 1,001-1,020 of a category",
        lambda: members(Collection(store, COLLECTION), taxonomy, 1, offset=1000),
    )
    timed("5,000 points of the map", lambda: map_points(Collection(store, COLLECTION), taxonomy))
    timed("rename", lambda: edits.rename_category(Collection(store, COLLECTION), 1, "One"))
    timed("move", lambda: edits.move_pages(Collection(store, COLLECTION), ["p0"], 2))
    timed("undo the move", lambda: edits.undo(Collection(store, COLLECTION)))
    timed("merge", lambda: reshaping.merge_categories(Collection(store, COLLECTION), [3, 4]))
    timed("undo the merge", lambda: edits.undo(Collection(store, COLLECTION)))
    timed("split", lambda: reshaping.split_category(Collection(store, COLLECTION), 1))
    add(store, [page(number) for number in range(size, size + 1000)])
    timed("classify 1,000 new pages", lambda: classify_pages(Collection(store, COLLECTION)))


def scratch_store(folder: str) -> Store:
    return Store(folder, f"sqlite:///{folder}/webmine.db")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pages", type=int, default=50_000, help="the size for timing; 0 skips it")
    arguments = parser.parse_args()
    articles = [row | {"url": str(row["id"])} for row in read_rows(arguments.data / "topics/bbc.jsonl.xz")]
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder, scratch_store(folder) as store:
            print(file_a_third(store, articles, seed))
    if arguments.pages:
        with tempfile.TemporaryDirectory() as folder, scratch_store(folder) as store:
            time_at_scale(store, articles, arguments.pages)


if __name__ == "__main__":
    main()
