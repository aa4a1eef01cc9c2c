"""Stars, NEAR, synonyms, languages, and what is said when nothing matches."""

import random
from datetime import date

import pytest

from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.categories import Recipe, cluster_collection
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.finding import find
from webmine.pages.document import Document
from webmine.store.database import Collection

PAGES = {
    "award": Document(
        "The arbitration clause was upheld and the award stands.",
        published=date(2004, 5, 1),
        fields={"bench": ["BHAGWATI, P.N.", "DAS, S.R."], "citations": ["1979 AIR 1369"], "shelf": "cellar"},
    ),
    "umpire": "An arbitrator heard both sides for many long days before the court made its award.",
    "whim": "The tax on the motor car was arbitrary.",
    "auto": "The automobile was parked near the court.",
    "de": "Die Mieter haben die alten Häuser am Fluss im letzten Sommer gestrichen.",
    "ru": "Прошлым летом жильцы покрасили старые дома у реки.",
    "zh": "去年夏天租户粉刷了河边的老房子。",
}


def search(store, query="", **criteria):
    return find(Collection(store, "law"), Criteria(query, **criteria))


def urls(store, query="", **criteria):
    return sorted(match.url for match in search(store, query, **criteria).matches)


def marked(found):
    return [text for match in found.matches for text, is_marked in match.snippet if is_marked]


def test_stars_near_fields_and_languages(any_store):
    add_pages(any_store, "law", PAGES)
    add_pages(any_store, "other", {"x": "arbitrage elsewhere"})
    expected = {
        "arbitrat*": ["award", "umpire"],
        "arbitr* -tax": ["award", "umpire"],
        '"arbitrat* clause"': ["award"],
        "arbitrat* NEAR award": ["award"],
        "award NEAR/20 arbitrat*": ["award", "umpire"],
        "NEAR(award arbitration, 4)": [],
        "(tax OR clause) NEAR/2 (arbitration OR motor)": ["award", "whim"],
        "court NEAR": ["auto"],
        "bhagwati": ["award"],
        '"1979 AIR 1369"': ["award"],
        '"P.N. Das"': [],
        "cellar": [],
        "Haus": ["de"],
        "häus* NEAR Fluss": ["de"],
        "старый дом": ["ru"],
        "房子 OR Häusern OR cars": ["de", "whim", "zh"],
        "NOT (Haus OR the)": ["ru", "zh"],
    }
    assert {query: urls(any_store, query) for query in expected} == expected
    assert marked(search(any_store, "Haus")) == ["Häuser"]
    assert urls(any_store, language="DE, zh-CN") == ["de", "zh"]
    assert search(any_store, "arbitraton").suggestion == "arbitration"


def test_near_finds_what_a_plain_reference_finds(any_store):
    rng = random.Random(2)
    texts = {str(n): rng.choices(["ant", "bee", "cat", "dog", "c++"], k=8) for n in range(25)}
    add_pages(any_store, "law", {url: " ".join(words) for url, words in texts.items()})
    for first, second, distance in [("ant", "bee", 0), ("c++", "dog", 1), ("cat", "ant", 3)]:
        near = [
            url
            for url, words in texts.items()
            if any(
                {a, b} == {first, second} for n, a in enumerate(words) for b in words[n : n + distance + 2]
            )
        ]
        found = find(Collection(any_store, "law"), Criteria(f"{first} NEAR/{distance} {second}"), limit=99)
        assert sorted(match.url for match in found.matches) == sorted(near)


def test_synonyms_are_the_given_ones_or_the_taxonomys(store):
    add_pages(store, "law", PAGES)
    synonyms = {"motor car": "automobile"}
    assert urls(store, "automobiles") == ["auto"]
    assert urls(store, "motor car", synonyms=synonyms) == ["auto", "whim"]
    cluster_collection(Collection(store, "law"), Recipe(k=1, synonyms=synonyms))
    assert urls(store, "automobiles") == ["auto", "whim"]
    assert "synonyms" in search(store, "automobiles").notes[0]
    assert urls(store, '"automobile"') == urls(store, "automobile", synonyms={}) == ["auto"]


@pytest.mark.parametrize(
    ("criteria", "cause", "suggestion"),
    [
        ({"query": "Arbitraton clause"}, "No page has the word “arbitraton”", "arbitration clause"),
        ({"query": "tax or award"}, "in capitals: OR", "tax OR award"),
        ({"query": "award not clause"}, "in capitals: NOT", "award NOT clause"),
        ({"query": "tax award"}, "tax in 1 page, award in 2 pages", None),
        ({"query": '"clause arbitration"'}, "the phrase “clause arbitration”", None),
        ({"query": "zebr*"}, "fit zebr*", None),
        ({"query": "?!"}, "no word", None),
        ({"since": "2005", "until": "2003"}, "dates are reversed", None),
        ({"query": "award", "site": "x.test"}, "site “x.test” leaves none of the query's 2 pages", None),
        ({"query": "tax", "since": "2000"}, "has a date of publication", None),
        ({"ask": "old houses", "language": "fr"}, "languages are: de, en, ru, zh", None),
        ({"language": "de", "since": "2004"}, "all the filters together", None),
    ],
)
def test_the_cause_of_no_match_is_named(store, criteria, cause, suggestion):
    add_pages(store, "law", PAGES)
    found = search(store, **criteria)
    assert (found.total, found.suggestion) == (0, suggestion)
    assert cause in " ".join(found.notes)


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        ({"query": "tax NEAR/999 car"}, "limit is NEAR/200"),
        ({"query": "tax NEAR (NOT car)"}, "Put NOT"),
        ({"query": "wo*"}, "more letters"),
        ({"language": "German"}, "two letters"),
        ({"ask": "why " * 300}, "limit is 1,000"),
    ],
)
def test_what_is_past_a_limit_is_refused(store, criteria, message):
    add_pages(store, "law", {"many": " ".join(f"word{n}" for n in range(1100))})
    with pytest.raises(InputError, match=message):
        search(store, **criteria)
