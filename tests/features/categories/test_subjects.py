import random

from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.evaluation import agreement, label_overlap
from webmine.features.categories.clusters.vectors import count_terms
from webmine.features.categories.subjects import subject_text
from webmine.features.categories.taxonomy import Category, _merges

LAW = {"rent": "tenant landlord eviction lease premises", "tax": "assessee income deduction profits levy"}
NAMES = [
    "Rao Patna Bihar Sinha Gaya Ganga Prasad Ranchi",
    "Nair Cochin Kerala Menon Quilon Pillai Iyer Kurup",
]
PROCEDURE = ["writ petition quashed interim stay tribunal", "appeal remanded special leave learned counsel"]


def test_judgments_group_by_their_law_and_not_by_names_or_procedure():
    rng, texts, subjects = random.Random(0), [], []
    for number in range(16):
        subjects.append(subject := list(LAW)[number % 2])
        others = f"{NAMES[number // 8]} {PROCEDURE[number // 8]}".split()
        words = rng.sample(LAW[subject].split(), 4) + others
        texts.append(" ".join(rng.sample(words, len(words))))

    def entropy(texts):
        return agreement(cluster(count_terms(texts).vectors, 2), subjects)["entropy"]

    assert entropy(texts) > 0.9
    assert entropy([subject_text(text, {}) for text in texts]) < 0.01


def test_among_long_texts_a_repeated_term_outweighs_one_used_in_passing():
    def weights(length):
        corpus = count_terms(
            ["tenant tenant whilst " + "lorem " * length] * 3 + ["other " * 3 + "lorem " * length]
        )
        return [corpus.rarities[corpus.terms.index(term)] for term in ("tenant", "whilst")]

    assert weights(400)[0] > weights(400)[1] == weights(10)[0] == weights(10)[1]


def test_the_overlap_is_the_share_of_pages_that_hold_their_label():
    corpus = count_terms(["income taxes", "income alone", "rent control", "rent control"])
    assert label_overlap(corpus, ["Income Tax", "Income Tax", "tenancy", None]) == 1 / 3


def test_near_categories_are_to_be_merged_only_if_they_share_telling_terms():
    def hints(terms):
        crime = Category(
            1, "Crime", terms=["accused", "police", "trial", "bail"], distinctness=0.3, nearest=2
        )
        return list(_merges([crime, Category(2, "Other", terms=terms.split(), distinctness=0.3, nearest=1)]))

    assert hints("pension promotion police cadre") == []
    assert "accused, police, trial" in hints("witness accused trial police")[0].text
