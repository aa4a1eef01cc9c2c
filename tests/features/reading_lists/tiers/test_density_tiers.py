import random

import pytest

from webmine.features.reading_lists.tiers.density_tiers import density_tiers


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
    assert (fit.fitted, fit.checked) == (42, 18)
    assert fit.elbow[2] < fit.elbow[1] / 5
