"""How well `find --ask` ranks: nDCG@10 on dbpedia and Cranfield, and the first hit on xquad."""

import math
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from sqlalchemy import select

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.labels import fill, open_store
from benchmarks.remembering import remember_outputs
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.finding import find
from webmine.pages.document import Document
from webmine.store.database import Collection, Store
from webmine.store.schema import pages

TARGETS = {"dbpedia": 0.48, "cranfield": 0.43}


def ask(store: Store, collection: str, question: str, limit: int) -> tuple[list[str], list[str]]:
    found = find(Collection(store, collection), Criteria(ask=question), limit=limit)
    return [match.url for match in found.matches], found.notes


def gain(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades[:10], 1))


def measure_relevance(store: Store, data: Path, name: str, every: int) -> None:
    documents, queries, judged = (
        list(read_rows(data / "relevance" / f"{name}-{part}.jsonl.xz"))
        for part in ("docs", "queries", "qrels")
    )
    fill(store, name, {row["id"]: Document(row["text"], row["title"]) for row in documents})
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for row in judged:
        grades[row["query_id"]][row["doc_id"]] = row.get("grade", row["relevant"])
    scores = [
        gain([grades[query["id"]].get(url, 0) for url in ask(store, name, query["text"], 10)[0]]) / ideal
        for query in queries[::every]
        if (ideal := gain(sorted(grades[query["id"]].values(), reverse=True)))
    ]
    print(f"  nDCG@10 {mean(scores):.3f} over {len(scores)} queries; the target is {TARGETS[name]}")


def measure_languages(store: Store, data: Path, every: int) -> None:
    rows = {f"{row['language']}/{row['id']}": row for row in read_rows(data / "languages" / "xquad.jsonl.xz")}
    fill(store, "xquad", {url: Document(row["text"]) for url, row in rows.items()})
    with store.read() as connection:
        stored = connection.execute(select(pages.c.url, pages.c.language).filter_by(collection="xquad"))
        print(
            f"  The language is right for {mean(rows[url]['language'] == code for url, code in stored):.1%}"
        )
    asked, right = Counter[str](), Counter[str]()
    for url, question in [(url, question) for url, row in rows.items() for question in row["questions"]][
        ::every
    ]:
        asked[rows[url]["language"]] += 1
        right[rows[url]["language"]] += ask(store, "xquad", question, 1)[0] == [url]
    each = ", ".join(f"{language} {right[language] / asked[language]:.1%}" for language in asked)
    print(
        f"  The right paragraph is first for {right.total() / asked.total():.1%} of {asked.total():,}: {each}"
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--store", type=Path, help="a folder in which to keep the models' outputs for the next run"
    )
    parser.add_argument("--sets", nargs="+", default=[*TARGETS, "xquad"], choices=[*TARGETS, "xquad"])
    parser.add_argument("--every", type=int, default=1, help="ask only every so-manyth question")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.store or Path(scratch)
        remember_outputs(folder)
        with open_store(folder) as store:
            for name in arguments.sets:
                if name in TARGETS:
                    measure_relevance(store, arguments.data, name, arguments.every)
                else:
                    measure_languages(store, arguments.data, arguments.every)


if __name__ == "__main__":
    main()
