import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.text.grading.grader import grade
from webmine.text.grading.pages import Page
from webmine.text.grading.signals import Examination, Proposal, corpus_of
from webmine.text.grading.wordings import Query, is_question, parts_of, spelled_out
from webmine.text.meaning.model import Model, ModelNames, load_models

TIDES = "Tides are the rise and fall of the sea. The Moon causes tides, and most coasts have two tides a day."
BREAD = "Rye bread is made from flour, water and a sour starter. The dough rests, and is then baked slowly."


def grades(query, *texts, **options):
    proposals = [Proposal(Page(f"page{rank}", "", text), rank) for rank, text in enumerate(texts, 1)]
    return grade(query, proposals, **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IS NOT NULL", False),
        ("How tides work", True),
        ("tides?", True),
        ("Joins: a, b, c, d, e, f, g, h", False),
    ],
)
def test_questions_are_told_from_topics(text, expected):
    assert is_question(text) is expected


@pytest.mark.parametrize(
    "text",
    [
        "We use multiversion concurrency control (MVCC) here.",
        "It has a model (Multiversion Concurrency Control, MVCC).",
        "MVCC (multiversion concurrency control) is used.",
        "LSN\nLog sequence number\nMVCC\nMultiversion Concurrency Control\nOID",
    ],
)
def test_an_abbreviation_is_spelled_out(text):
    assert spelled_out("MVCC", [text]) == ["multiversion concurrency control"]
    assert spelled_out("MVCC", ["MVCC (see below) is used."]) == []


def test_parts():
    assert parts_of("Scope and lifetime of variables", []) == ["Scope of variables", "lifetime of variables"]
    assert parts_of("Tides", []) == parts_of("Why do tides rise and fall?", []) == []
    assert grades(Query("Tides and volcanoes"), BREAD, TIDES).parts == {"Tides": True, "volcanoes": False}


def test_a_passage_is_less_early_the_further_down_it_comes():
    page = Page("page", "", "\n\n".join([TIDES] * 40))
    rows = Examination("tides", corpus_of([page])).evidence([Proposal(page, 1)])
    first, second, third, *_ = (
        row.signals["early"] for row in sorted(rows, key=lambda row: row.passage.position)
    )
    assert first > second > third


def test_another_name_finds_the_page():
    assert not grades(Query("Gezeiten"), BREAD, TIDES).of_pages[1].answers
    assert grades(Query("Gezeiten", ["tides"]), BREAD, TIDES).of_pages[1].answers


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("ab AB:,(?#\n中", max_size=20), st.lists(st.text("ab AB.()#\n中", max_size=40), max_size=3))
def test_any_text_gets_a_probability(query, texts):
    assert all(0 <= one.probability <= 1 for one in grades(Query(query), *texts).of_pages.values())


def test_the_cross_encoder_gives_the_scores_of_its_card(models):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    assert models.reranker.scores("How many people live in Berlin?", passages) == pytest.approx(
        [8.6, -4.3], abs=0.4
    )


def test_a_missing_cross_encoder_is_named(model, tmp_path):
    loaded = load_models(ModelNames(reranker=str(tmp_path)))
    assert (loaded.model, loaded.reranker) == (model, None) and "WEBMINE_RERANKER" in loaded.warning
    assert "no cross-encoder" in load_models(ModelNames(reranker=str(model.folder))).warning


def test_a_model_is_read_as_its_authors_specify(model, tmp_path):
    long = "The sea is calm. " * 40
    assert model.embed([long + "Bread"]).tolist() != model.embed([long + "Tides"]).tolist()
    for file in ("tokenizer.json", "onnx"):
        (tmp_path / file).symlink_to(model.folder / file)
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 16}))
    (tmp_path / "README.md").write_text('Each input should start with "query: " or "passage: ".')
    other = Model(tmp_path)
    assert other.embed([long + "Bread"]).tolist() == other.embed([long + "Tides"]).tolist()
    assert other.embed_query("tides").tolist() == model.embed_query("query: tides").tolist()
    assert other.key != model.key
