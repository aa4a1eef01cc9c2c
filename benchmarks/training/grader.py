"""Fit the grader's weights to labels that people made. SQLite's and Django's are left for checking."""

import json
import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sqlalchemy import select

from benchmarks import labels
from benchmarks.datasets import argument_parser
from benchmarks.labels import Case
from benchmarks.remembering import remember_outputs
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.ranking.proposing import Proposer
from webmine.store.ranking.question import typed_question
from webmine.store.schema import pages
from webmine.text.grading import grader
from webmine.text.grading.signals import Evidence, Examination
from webmine.text.grading.wordings import Query
from webmine.text.meaning.model import load_models

WEIGHTS = Path(grader.__file__).with_name("weights.json")
CREDIT = (
    "Fitted to the indexes of PostgreSQL's and Python's manuals; the FAQs of Python and Debian; "
    "Cranfield (Cleverdon); DBpedia-Entity v2 (Hasibi and others; CC BY-SA); and XQuAD (Artetxe, Ruder and "
    "Yogatama; CC BY-SA 4.0)."
)
KINDS = ("topic", "question", "subject")
AGAINST = ("release_notes", "links", "index")  # every other signal can only speak for a passage
# An index uses its manual's own words, and a syllabus does not. With a model, these would mislead.
LITERAL = ("has_all", "pairs", "phrase")
OF_MODELS = ("cosine", "name_cosine", "cross_encoder")
SURENESS = {
    "topic": ("strength", "as_typed", "frequency", "pairs", "title", "heading", "first_sentence", *OF_MODELS),
    "question": ("strength", "coverage", "frequency", *OF_MODELS),
}
PENALTY, PENALTY_FOR_DIFFERING = 0.006, 0.02
# The share of the queries without an answer for which "nothing answers" is to be said.
# Of one manual's terms, the other does explain some.
FLAGGED = {"topic": 0.67, "question": 0.85}
FLAGGED_BY_WORDS = 0.75  # at least, since words cannot tell a mention from an explanation


class Sample(NamedTuple):
    kind: str
    cases: list[Case]
    consulted: int  # the first cases, whose likeliest passages the models read
    depth: int  # those passages
    weight: float = 1.0
    with_index: bool = False


class Example(NamedTuple):
    case: Case
    rows: list[Evidence]
    right: set[tuple[int, int]]  # the places of the right rows


def samples(store: Store, data: Path) -> dict[str, Sample]:
    def terms(name: str) -> tuple[list[Case], list[Case]]:
        """Of several words, and of one. A glossary's few lines are no reading."""
        labels.import_manual(store, name)
        found = (
            [
                case._replace(right={u: h for u, h in case.right.items() if "glossary" not in u})
                for case in cases
            ]
            for cases in (labels.index_cases(name), labels.index_cases(name, 1))
        )
        several, any_number = ([case for case in cases if case.right] for cases in found)
        return several, [case for case in any_number if " " not in case.query and case.query.islower()]

    def elsewhere(cases: list[Case], collection: str, own: Sequence[Case] = ()) -> list[Case]:
        known = {case.query.lower() for case in own}
        queries = (
            case.query for case in cases if not case.query.isupper() and case.query.lower() not in known
        )
        return [Case(collection, query, {}) for query in queries]

    (postgresql, postgresql_words), (python, python_words) = terms("postgresql"), terms("python")
    faqs = {name: labels.half_faq_cases(store, name) for name in labels.FAQS}
    cranfield, xquad = labels.judged_cases(store, data, "cranfield"), labels.xquad_cases(store, data)
    english = [case for case in xquad if next(iter(case.right)).startswith("en")]
    dbpedia = labels.judged_cases(store, data, "dbpedia")
    strays = elsewhere(english[:30], "dbpedia") + elsewhere(faqs["python"][::8], "cranfield")
    translated = [
        case for language in ("de", "ru", "zh") for case in labels.half_faq_cases(store, "debian", language)
    ]
    return {
        "PostgreSQL's index": Sample("topic", postgresql[:220] + postgresql_words[:40], 110, 10, 2),
        "Python's index": Sample("topic", python[:110] + python_words[:50], 70, 10, 1.5),
        "Both, with the index stored": Sample("topic", postgresql[:40] + python[:20], 60, 10, 0.5, True),
        "dbpedia": Sample("topic", dbpedia, 40, 10),
        "Python's terms in PostgreSQL": Sample(
            "topic", elsewhere(labels.index_cases("python"), "postgresql", postgresql)[:70], 50, 3
        ),
        "PostgreSQL's terms in Python": Sample("topic", elsewhere(postgresql, "python", python)[:60], 40, 3),
        "Python's FAQ": Sample("question", faqs["python"], 170, 5),
        "Debian's FAQ": Sample("question", faqs["debian"], 120, 5),
        "Debian's FAQ, translated": Sample("question", translated, 0, 0),
        "Cranfield": Sample("question", cranfield[::3], 20, 8),
        "Cranfield, as keywords": Sample("subject", cranfield[::3], 20, 8, 4),
        "xquad": Sample("question", english[:40] + xquad[1000:1200], 30, 3, 2),
        "Questions on other subjects": Sample("question", strays, 52, 2, 1),
    }


def place(row: Evidence) -> tuple[int, int]:
    return row.number, row.passage.position


def examine(store: Store, case: Case, with_index: bool) -> Example:
    everything = select(pages.c.id).filter_by(collection=case.collection)
    with store.read() as connection:
        index = Index(connection, case.collection)
        proposer = Proposer(index, everything if with_index else labels.without_indexes(case.collection))
        question = typed_question(index, case.query, {})
        proposer.by_words(Query(case.query), question)
        proposals = list(proposer.proposals.values())
        rows = Examination(case.query, proposer.corpus).evidence(proposals)
    urls = [proposal.page.url for proposal in proposals]
    return Example(case, rows, {place(row) for row in rows if case.is_right(urls[row.number], row.passage)})


def fit_merit(sets: list[tuple[Sample, list[Example]]], names: list[str]) -> dict[str, dict[str, float]]:
    """A softmax over each query's passages, of which any right one will do. The kinds keep close."""
    lists = [
        (example, KINDS.index(sample.kind), sample.weight / sum(bool(each.right) for each in examples))
        for sample, examples in sets
        for example in examples
        if example.right
    ]
    rows = np.array(
        [[row.signals[name] for name in names] for example, _, _ in lists for row in example.rows], float
    )
    right = np.array([place(row) in example.right for example, _, _ in lists for row in example.rows])
    owner = np.repeat(np.arange(len(lists)), [len(example.rows) for example, _, _ in lists])
    kind, share = np.array([each[1] for each in lists])[owner], np.array([each[2] for each in lists])
    spread = rows.std(axis=0) + 0.05
    rows, share = (rows - rows.mean(axis=0)) / spread, 2.5 * share / share.sum()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(KINDS), -1)
        odds = np.exp((rows * weights[kind]).sum(axis=1))
        of_all, of_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slopes = share[owner] * odds * (1 / of_all[owner] - right / of_right[owner])
        gradient = np.array([slopes[kind == each] @ rows[kind == each] for each in range(len(KINDS))])
        apart = weights - weights.mean(axis=0)
        penalty = PENALTY * flat @ flat + PENALTY_FOR_DIFFERING * (apart**2).sum()
        gradient += 2 * PENALTY * weights + 2 * PENALTY_FOR_DIFFERING * apart
        return share @ np.log(of_all / of_right) + penalty, gradient.ravel()

    bounds = [(None, 0) if name in AGAINST else (0, None) for name in names] * len(KINDS)
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {
        each: _named(names, weights / spread)
        for each, weights in zip(KINDS, found.reshape(len(KINDS), -1), strict=True)
    }


def fit_sureness(
    kind: str, sets: list[tuple[Sample, list[Example]]], merit: dict[str, float], names: list[str]
) -> dict[str, float]:
    """Logistic regression: a query's best right passage, against the best of one that nothing answers."""
    kind = "topic" if kind == "subject" else kind  # no labels say what a subject is not
    best = [
        (
            max(rows, key=lambda row: grader.weigh(row.signals, merit)).signals,
            bool(example.right),
            sample.weight / len(examples),
        )
        for sample, examples in sets
        for example in examples
        if sample.kind == kind and not sample.with_index
        if (rows := [row for row in example.rows if place(row) in example.right or not example.case.right])
    ]
    answered, share = np.array([each[1] for each in best]), np.array([each[2] for each in best])
    share *= len(share) / 2 / np.where(answered, share[answered].sum(), share[~answered].sum())
    names = [name for name in SURENESS[kind] if name in names]
    while True:  # without the signals that would speak against a passage only by chance
        rows = np.array([[signals[name] for name in names] for signals, _, _ in best], float)
        spread = rows.std(axis=0)
        model = LogisticRegression(C=0.5).fit(rows / spread, answered, share)
        weights = model.coef_[0] / spread
        if weights.min() >= 0:
            break
        del names[weights.argmin()]
    flagged = FLAGGED[kind] if set(OF_MODELS) & set(names) else max(FLAGGED[kind], FLAGGED_BY_WORDS)
    cut = np.quantile((rows @ weights)[~answered], flagged, weights=share[~answered], method="inverted_cdf")
    return _named([*names, "bias"], [*weights, -cut])


def fit(sets: list[tuple[Sample, list[Example]]], models: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    unused = {name for each, own in grader.MODEL_SIGNALS.items() if each not in models for name in own}
    unused |= set(LITERAL if models else ())
    names = [name for name in sets[0][1][0].rows[0].signals if name not in unused]
    merit = fit_merit(sets, [name for name in names if name != "strength"])
    return {
        kind: {"merit": merit[kind], "sureness": fit_sureness(kind, sets, merit[kind], names)}
        for kind in KINDS
    }


def consulted(sample: Sample, examples: list[Example], merit: dict[str, float]) -> list[Example]:
    found, models = [], load_models()
    for case, rows, right in examples[: sample.consulted]:
        if read := grader.shortlist(rows, sample.depth, merit):
            grader.consult(case.query, read, models)
            found.append(Example(case, read, right & set(map(place, read))))
    return found


def train(data: Path, folder: Path) -> None:
    remember_outputs(folder)
    with labels.open_store(folder) as store:
        sets = [
            (sample, [examine(store, case, sample.with_index) for case in sample.cases])
            for sample in samples(store, data).values()
        ]
    save(sets)


def save(sets: list[tuple[Sample, list[Example]]]) -> None:
    fitted = {(): fit(sets, ())}
    read = [
        (sample, consulted(sample, examples, fitted[()][sample.kind]["merit"])) for sample, examples in sets
    ]
    for size in (1, 2):
        fitted |= {models: fit(read, models) for models in combinations(grader.MODEL_SIGNALS, size)}
    weights = {
        kind: {" ".join(["words", *models]): own[kind] for models, own in fitted.items()} for kind in KINDS
    }
    WEIGHTS.write_text(json.dumps({"credit": CREDIT, **weights}, indent=1) + "\n")


def _named(names: Sequence[str], weights: Sequence[float]) -> dict[str, float]:
    return {
        name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True) if round(weight, 2)
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--store", type=Path, help="a folder that keeps the collections and the models' outputs"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        train(options.data, options.store or Path(scratch))


if __name__ == "__main__":
    main()
