import numpy as np
import pytest

from webmine.crawling.focus.links import hits, pagerank


@pytest.mark.parametrize("seed", range(10))
def test_pagerank_solves_its_equation(seed):
    random = np.random.default_rng(seed)
    sources, targets = random.integers(12, size=(2, 25))
    links = np.zeros((12, 12))
    links[sources, targets] = 1
    np.fill_diagonal(links, 0)
    links[links.sum(axis=1) == 0] = 1
    walk = links / links.sum(axis=1, keepdims=True)
    expected = np.linalg.solve(np.eye(12) - 0.85 * walk.T, np.full(12, 0.15 / 12))
    assert pagerank(sources, targets, 12) == pytest.approx(expected, abs=1e-6)


def test_the_best_hub_lists_relevant_pages_even_if_it_is_not_one():
    guide, sitemap, portal = 0, 1, 2
    relevant, popular = range(3, 7), range(7, 30)
    edges = [(guide, page) for page in relevant]
    edges += [(sitemap, page) for page in [*relevant, *popular]]
    edges += [(source, page) for source in (portal, *popular) for page in popular]
    relevance = [0.95 if page in relevant else 0.02 for page in range(30)]
    hubs, authorities = hits(*zip(*edges, strict=True), relevance)
    assert hubs[guide] == 1 > hubs[sitemap] > hubs[portal]
    assert authorities[relevant].min() > 10 * authorities[popular].max()


def test_graphs_without_links_or_relevance():
    assert pagerank([], [], 0).tolist() == []
    assert pagerank([0], [0], 2).tolist() == [0.5, 0.5]
    assert [scores.tolist() for scores in hits([], [], [])] == [[], []]
    assert [scores.tolist() for scores in hits([0], [1], [0, 0])] == [[0, 0], [0, 0]]
