"""Whether the grader's verdicts hold: for courses, a manual's index, and FAQs with half of their answers."""

import argparse
import tempfile
import tomllib
from pathlib import Path
from statistics import mean

from benchmarks import labels
from benchmarks.datasets import DEFAULT_FOLDER
from benchmarks.remembering import remember_outputs
from webmine.features.explore import Criteria, find
from webmine.features.reading_lists import assign_tiers, keyword_key, reading_lists
from webmine.features.reading_lists.local_engine import search_collection
from webmine.features.reading_lists.queries import save_search, update_result
from webmine.store.database import Collection, Store
from webmine.store.fulltext.index import Index
from webmine.store.pages import find_page
from webmine.store.ranking.ranking import rank_by_question
from webmine.text.grading.wordings import Query
from webmine.text.meaning.model import ModelNames

COURSES = tomllib.loads(Path(__file__).with_name("courses.toml").read_text(encoding="utf-8"))
RESULTS = 15


def course(store: Store, name: str, options: argparse.Namespace) -> None:
    """Each topic is searched and judged as `engine=local` does, but the pages stay where they are."""
    labels.import_manual(store, name)
    collection, topics = Collection(store, name), COURSES[name]["topics"]
    for topic in [*topics, *COURSES[name]["uncovered"]]:
        hits = search_collection(collection, Query(topic), RESULTS, ModelNames())[0]
        with store.write() as connection:
            search = save_search(connection, name, topic, keyword_key(topic), "local", hits)
            for rank, hit in enumerate(hits, 1):
                update_result(
                    connection, search, rank, outcome="ok", page_id=find_page(connection, name, hit.url).id
                )
    assign_tiers(collection)
    with store.read() as connection:
        lists = reading_lists(connection, name)
    right = denied = strays = 0
    for one in lists:
        first = next(iter(one.tiers["high"]), None)
        is_right = bool(first) and any(
            first.url.endswith(f"/html/{page}.html") for page in topics.get(one.keyword, ())
        )
        right += is_right
        denied += one.keyword in topics and one.advice.startswith("No page explains")
        strays += one.keyword not in topics and bool(first)
        if options.show:
            best = [
                f"{each.tier} {each.score} {each.passage_url.rpartition('html/')[2]}"
                for each in one.in_reading_order[:2]
                if each.passage_url
            ]
            print(" ", "right" if is_right else "     ", one.keyword, best, one.advice, one.coverage)
    print(
        f"{name}: the first high page is right for {right} of {len(topics)} topics (target: 75%), "
        f"{denied} are denied (10%), and {strays} of 10 uncovered ones have a high page (1)."
    )


def index(store: Store, name: str, options: argparse.Namespace) -> None:
    """Of the terms that the grader was not fitted to, which are the last."""
    labels.import_manual(store, name)
    cases = labels.index_cases(name)[-options.terms :]
    for label, candidates in {"left out": labels.without_indexes(name), "stored": None}.items():
        sections, pages = [], []
        for case in cases:
            with store.read() as connection:
                ranking = rank_by_question(
                    Collection(store, name), Index(connection, name), case.query, candidates
                )
                first = next(iter(ranking.scores))
                url, passage = ranking.proposer.read([first])[first].url, ranking.passages([first])[first]
            sections.append(case.is_right(url, passage))
            pages.append(url in case.right)
            if options.show and not sections[-1]:
                print(" ", case.query, url.rpartition("/")[2], passage.heading, case.right)
        print(
            f"{name}, index {label}: of {len(cases)} terms, the authors' section is first for "
            f"{mean(sections):.0%} (target: 80%), and their page for {mean(pages):.0%}."
        )


def faq(store: Store, name: str, options: argparse.Namespace) -> None:
    cases = labels.half_faq_cases(store, name)
    collection = Collection(store, cases[0].collection)
    found = [(case, find(collection, Criteria(ask=case.query), limit=1)) for case in cases]
    right = [bool(one.answered and one.matches[0].url in case.right) for case, one in found if case.right]
    flagged = [not one.answered for case, one in found if not case.right]
    english = [
        case for case in labels.xquad_cases(store, options.data) if next(iter(case.right)).startswith("en")
    ]
    strays = [
        not find(collection, Criteria(ask=case.query), limit=1).answered for case in english[-options.terms :]
    ]
    print(
        f"{name}: of {len(right)} stored answers {mean(right):.0%} are first and called answered "
        f"(target: 58%); {mean(flagged):.0%} of {len(flagged)} other questions are flagged (70%), "
        f"and {mean(strays):.0%} of {len(strays)} on other subjects (97%)."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["course", "index", "faq"])
    parser.add_argument("manuals", nargs="+", choices={*labels.MANUALS, *labels.FAQS})
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER, help="the data folder")
    parser.add_argument(
        "--store", type=Path, help="a folder that keeps the collections and the models' outputs"
    )
    parser.add_argument("--terms", type=int, default=60, help="of an index, or questions on other subjects")
    parser.add_argument("--show", action="store_true", help="print what came out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        remember_outputs(options.store or Path(scratch))
        with labels.open_store(options.store or Path(scratch)) as store:
            for name in options.manuals:
                {"course": course, "index": index, "faq": faq}[options.trial](store, name, options)


if __name__ == "__main__":
    main()
