import random
from itertools import product

import numpy as np
import pytest

from benchmarks import impact_tiers
from tests.datasets import dataset
from webmine.mining.density_tiers import density_tiers
from webmine.mining.impact import Candidate, consensus_tiers, split_scores

KEYWORD = "memory management"
COMPUTING = [f"heap{number}" for number in range(150)]
COOKING = [f"soup{number}" for number in range(150)]


def prose(seed, vocabulary=COMPUTING, mention=KEYWORD):
    return " ".join([mention, *random.Random(seed).choices(vocabulary, k=200)])


def tiers(*texts):
    candidates = [Candidate(rank, "", text) for rank, text in enumerate(texts, 1)]
    return [verdict.tier for verdict in consensus_tiers(KEYWORD, candidates)]


def test_few_pages():
    assert tiers() == []
    assert tiers(prose(1)) == ["high"]
    assert tiers(prose(1), prose(2)) == ["high", "average"]
    assert tiers(prose(1), prose(1), prose(1)) == ["high", "average", "low"]
    assert tiers("", prose(2)) == ["low", "high"]


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (Candidate(1, "Soup", prose(0, COOKING, "")), "does not mention"),
        (Candidate(1, KEYWORD, prose(0, COOKING)), "nothing in common"),
        (Candidate(1, KEYWORD, prose(0), stuffed=True), "stuffing"),
    ],
)
def test_rank_does_not_save_spam_or_another_subject(first, reason):
    verdicts = consensus_tiers(KEYWORD, [first, *(Candidate(rank, "", prose(rank)) for rank in range(2, 9))])
    assert verdicts[0].tier == "low"
    assert reason in verdicts[0].reason
    assert verdicts[1].tier == "high"


@pytest.mark.parametrize("mention", ["", "management"])
def test_a_majority_on_another_subject_does_not_win(mention):
    found = tiers(*(prose(seed, COOKING, mention) for seed in range(7)), *map(prose, range(3)))
    assert "high" not in found[:7]
    assert "high" in found[7:]


def test_a_title_lifts_a_page_and_the_reason_says_so():
    titles = ["Notes", "Notes", "Managing memory", "Notes", "Notes"]
    verdicts = consensus_tiers(KEYWORD, [Candidate(n, title, prose(n)) for n, title in enumerate(titles, 1)])
    assert verdicts[2].score > verdicts[1].score
    assert verdicts[2].reason.startswith("Ranked 3; keyword in the title")
    assert max(len(verdict.reason) for verdict in verdicts) <= 70


def test_scores_are_split_with_the_least_squared_error():
    def error(scores, labels):
        return sum(np.var(group) * len(group) for group in (scores[labels == one] for one in set(labels)))

    generator = np.random.default_rng(0)
    for _ in range(8):
        scores = generator.integers(0, 9, 5) / 8
        found = split_scores(scores)
        least = min(error(scores, np.array(labels)) for labels in product(range(3), repeat=len(scores)))
        assert error(scores, np.array(found)) == pytest.approx(least)
        assert found[scores.argmax()] == "high"
        assert len(set(zip(scores, found, strict=True))) == len(set(scores))


def test_the_high_tier_beats_the_engine_on_cranfield():
    searches = impact_tiers.cranfield_searches(dataset("relevance"), impact_tiers.content_words)
    size, ours, theirs = impact_tiers.compare(searches, impact_tiers.by_consensus(searches))
    assert size >= impact_tiers.TARGET_PAGES
    assert ours / theirs >= impact_tiers.TARGET_RATIO


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([], []),
        ([(3, 0.0)], ["high"]),
        ([(1, 1.0), (2, 5.0)], ["average", "high"]),
        ([(1, 0.1), (2, 0.1), (3, 0.1)], ["high", "average", "low"]),
        ([(1, 2.0)] * 20, ["high"] * 20),
    ],
)
def test_density_with_few_pages_and_ties(results, expected):
    assert [verdict.tier for verdict in density_tiers(results)[0]] == expected


def test_density_finds_the_three_groups_in_any_order():
    generator = random.Random(0)
    groups = {"high": (7, 8), "average": (2, 1), "low": (13, 2)}
    truth = {
        (rank + generator.randint(-1, 1), density + generator.random()): tier
        for tier, (rank, density) in groups.items()
        for _ in range(20)
    }
    verdicts, fit = density_tiers(list(truth))
    assert [verdict.tier for verdict in verdicts] == list(truth.values())
    assert density_tiers(list(truth)[::-1])[0] == verdicts[::-1]
    assert (fit.fitted, fit.checked, fit.checked_agreement) == (42, 18, 1.0)
    assert fit.elbow[2] < fit.elbow[1] / 5
