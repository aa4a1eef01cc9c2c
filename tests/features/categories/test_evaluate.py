import pytest

from tests.features.categories.subjects import C, clustered, recluster, text, url
from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.categories import edits, evaluate_taxonomy, require_taxonomy
from webmine.features.categories.synonyms import read_synonyms
from webmine.pages.document import Document
from webmine.store.database import Collection


def test_without_labels_it_says_why_there_is_no_entropy(any_store):
    clustered(any_store)

    assessment = evaluate_taxonomy(Collection(any_store, C))

    assert "no entropy" in assessment.source and assessment.measures["agreement"] is None
    assert assessment.measures["silhouette"] > 0.5 and len(assessment.measures["table"]) == 12
    edits.rename_category(Collection(any_store, C), 1, "One")
    assert require_taxonomy(Collection(any_store, C)).evaluation == assessment
    edits.move_pages(Collection(any_store, C), [url("law", 0)], "Other")
    assert require_taxonomy(Collection(any_store, C)).evaluation.outdated


def test_labels_are_derived_from_statutes_that_judgments_share(store):
    statutes = {"law": ["Rent Act"] * 3 + ["Odd Act"], "food": ["Food Act"] * 2 + [None] * 2}
    pages = {
        url(subject, n): Document(text(subject, n), fields={"principal_statute": name} if name else {})
        for subject, names in statutes.items()
        for n, name in enumerate(names)
    }
    add_pages(store, C, pages)
    recluster(store, 2)

    assessment = evaluate_taxonomy(Collection(store, C))

    assert assessment.derived and "derived" in assessment.source and "1 statute" in assessment.source
    assert "Labels and features overlap" in assessment.source
    assert (assessment.measures["labelled"], assessment.measures["agreement"]["purity"]) == (5, 1)


def test_labels_from_a_field(store):
    clustered(store)
    assert evaluate_taxonomy(Collection(store, C), field="site").measures["agreement"][
        "nmi"
    ] == pytest.approx(1)
    with pytest.raises(InputError, match=r"value for 'judge'.*site"):
        evaluate_taxonomy(Collection(store, C), field="judge")


@pytest.mark.parametrize(
    "content",
    [
        "url,label\n{law0},Law\n{law1},law\n{food0},food\n",
        "\ufeffMy labels\r\n\r\nClass;Link\r\nlaw;{law0}\r\nlaw;{law1}\r\n;\r\n;food-1\r\nfood;{food0}\r\n",
        "law-0\tlaw\nlaw.test/law-1\tlaw\nfood-0\tfood\ngone\tfood\n",
    ],
)
def test_labels_from_a_file(store, tmp_path, content):
    clustered(store)
    path = tmp_path / "labels.csv"
    path.write_text(content.format(law0=url("law", 0), law1=url("law", 1), food0=url("food", 0)))

    assessment = evaluate_taxonomy(Collection(store, C), labels=path)

    assert (assessment.measures["labelled"], assessment.measures["classes"]) == (3, 2)
    assert ("'gone'" in assessment.source) == ("gone" in content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("law-0,a\nlaw-0,b\n", "line 2: law-0 already has the label 'a'"),
        ("x,a\ny,b\n", "labels no page"),
        ("law-0,a\nlaw-1,a\n", "fewer than two"),
    ],
)
def test_useless_labels_are_refused(store, tmp_path, content, message):
    clustered(store)
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        evaluate_taxonomy(Collection(store, C), labels=tmp_path / "labels.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", "# mine\ncar, auto, motor car\n\nfilm, movie\n"),
        ("s.txt", "auto, motor car => car\nmovie -> film\n"),
        ("s.txt", "Car: Auto; Motor  car\r\nfilm = movie\r\n"),
        ("s.csv", "car;auto;motor car\nfilm;movie;\n"),
        ("s.csv", 'Synonyms,Preferred\n"auto, motor car",car\nmovie,film\n'),
        ("s.csv", "Word,Replacement\nauto,car\nmotor car,car\nmovie,film\n"),
        ("s.csv", "word,synonym 1,synonym 2\ncar,auto,motor car\nfilm,movie,\n"),
    ],
)
def test_synonyms_as_people_write_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_synonyms(tmp_path / name) == {"auto": "car", "motor car": "car", "movie": "film"}


def test_a_list_of_single_words_is_no_list_of_synonyms(tmp_path):
    (tmp_path / "s.txt").write_text("car auto\nfilm movie\n")
    with pytest.raises(InputError, match="line 1: no synonyms"):
        read_synonyms(tmp_path / "s.txt")
