import json
import random

import pytest

from webmine.crawling.focus.frontier import evidence, merge, priority
from webmine.crawling.focus.relevance import REMEMBERED_PAGES, TopicModel, topic_terms
from webmine.errors import InputError

BEES = [
    "A colony of honey bees has one queen, thousands of workers and a few hundred drones in summer.",
    "Open the hive on a warm day, puff a little smoke, and lift each frame to look for brood and eggs.",
    "Varroa mites weaken a colony, so beekeepers count the mites and treat the hive after the honey harvest.",
    "When the hive is crowded the old queen leaves with a swarm, and the workers raise a new queen.",
    "Foragers bring nectar and pollen from flowers. The bees fan the nectar until it thickens into honey.",
    "To extract honey, cut the wax caps from the comb and spin the frames, then strain it into jars.",
    "Feed a light colony sugar syrup in autumn, so that the bees have stores for their winter cluster.",
    "A new beekeeper needs a veil, gloves, a smoker and a hive tool, and a quiet corner for the apiary.",
    "Healthy brood lies in a solid patch of comb. Scattered cells may mean a failing queen or disease.",
    "Add a super above the queen excluder when the nectar flow starts and the bees cover most frames.",
]
MORE_BEES = [
    "Catching a swarm. Shake the bees from the branch into a box; once the queen is in, the rest follow.",
    "Wrapping hives for winter. Keep mice out and let damp escape, and the colony will eat less honey.",
    "Marking the queen. A dot of paint helps to find her among the workers at the next inspection.",
    "Melting wax. Old comb from the brood frames makes good candles after it has been filtered twice.",
    "Plants for pollen. Willow and crocus feed the bees early, before the main nectar flow begins.",
    "Oxalic acid against varroa. Trickle it between the frames in December, when there is no brood.",
]
OTHERS = [
    "The striker scored twice in the second half, and the home side moved to the top of the league.",
    "Interest rates rose again on a warm day for markets, as the bank tried to bring inflation down.",
    "Boil the pasta in salted water, fry the garlic in oil, and serve it with cheese and fresh basil.",
    "The new laptop has a brighter screen and a faster processor, but its battery lasts only six hours.",
    "Trains to the coast leave every hour in summer. Book a hotel early, as the old town gets crowded.",
    "The court ruled that the landlord must return the deposit and pay the tenant's legal costs.",
]
FOOTBALL = [
    "The striker scored a late goal and the team won the league match.",
    "A penalty in the second half gave the home side the match and the cup.",
    "The keeper saved every shot, and the team stayed top of the league without a goal.",
]


@pytest.fixture
def topic_model():
    return TopicModel({"bees": BEES}, good=["bees"])


def on_topic(topic_model, texts):
    return [topic_model.relevance(topic_terms(text)) >= 0.5 for text in texts]


def test_examples_alone_tell_the_topic_from_the_first_page(topic_model):
    assert all(on_topic(topic_model, MORE_BEES))
    assert not any(on_topic(topic_model, OTHERS))


@pytest.mark.parametrize("site", [MORE_BEES * 6 + OTHERS[:2], MORE_BEES[:2] + OTHERS * 6, MORE_BEES * 9])
def test_the_cut_holds_whether_most_or_few_pages_are_on_topic(topic_model, site):
    for text in random.Random(0).sample(site, len(site)):
        assert (topic_model.observe(topic_terms(text)) >= 0.5) == (text in MORE_BEES), text


def test_one_example_is_enough():
    topic_model = TopicModel({"bees": [" ".join(BEES[:5])]}, good=["bees"])
    assert all(on_topic(topic_model, MORE_BEES[:3]))
    assert not any(on_topic(topic_model, [*FOOTBALL, *OTHERS[2:4]]))


def test_wording_shared_by_every_page_stops_counting():
    footer = " Subscribe to our newsletter."
    topic_model = TopicModel({"bees": [text + footer for text in BEES]}, good=["bees"])
    for text in (MORE_BEES + OTHERS) * 2:
        topic_model.observe(topic_terms(text + footer))
    assert all(on_topic(topic_model, [text + footer for text in MORE_BEES]))
    assert not any(on_topic(topic_model, [text + footer for text in OTHERS]))


def test_relevance_sums_the_good_categories():
    examples = {"bees": BEES, "football": FOOTBALL, "rest": OTHERS[1:]}
    both, one = TopicModel(examples, good=["bees", "football"]), TopicModel(examples, good=["bees"])
    assert on_topic(both, [MORE_BEES[0], OTHERS[0], OTHERS[1]]) == [True, True, False]
    assert on_topic(one, [MORE_BEES[0], OTHERS[0], OTHERS[1]]) == [True, False, False]
    terms = topic_terms(MORE_BEES[0] + OTHERS[0])
    chances = both.probabilities(terms)
    assert both.relevance(terms) == pytest.approx(chances["bees"] + chances["football"])
    assert sum(chances.values()) <= 1 + 1e-9


def test_counter_examples_exclude_a_neighbouring_subject(topic_model):
    royalty = [
        "The queen opened parliament, and workers lined the palace road.",
        "The queen left the palace.",
    ]
    page = "The queen thanked the workers of the palace and of the old colony."
    assert on_topic(topic_model, [page]) == [True]
    warned = TopicModel({"bees": BEES, "other": royalty}, good=["bees"])
    assert on_topic(warned, [page, MORE_BEES[1]]) == [False, True]


def test_scripts_without_spaces():
    topic_model = TopicModel(
        {"茶": ["绿茶的冲泡方法和水温", "红茶的冲泡时间", "绿茶和红茶的茶叶产地"]}, good=["茶"]
    )
    assert on_topic(topic_model, ["如何冲泡绿茶茶叶", "股票市场今天下跌"]) == [True, False]


@pytest.mark.parametrize("examples", [{}, {"bees": []}, {"bees": ["", "the 12"]}, {"other": OTHERS}])
def test_a_topic_needs_a_good_example_with_words(examples):
    with pytest.raises(InputError, match="No example"):
        TopicModel(examples, good=["bees"])


def test_any_page_gets_a_probability_and_memory_is_bounded(topic_model):
    draws, words = random.Random(1), topic_terms(" ".join(BEES + OTHERS))
    assert topic_model.observe([]) < 0.5
    for number in range(REMEMBERED_PAGES + 40):
        terms = [*draws.choices(words, k=draws.randrange(30)), f"word{number}"]
        assert 0 <= topic_model.observe(terms) <= 1
        assert -1 <= topic_model.affinity(terms) <= 1
    assert len(topic_model._seen) == REMEMBERED_PAGES


def link(topic_model, parent=0.5, anchor="", nearby="", url="https://example.org/17"):
    return evidence(topic_model, parent, anchor, nearby, url)


@pytest.mark.parametrize(
    "signal",
    [
        {"parent": 0.9},
        {"anchor": "Queen bees"},
        {"nearby": BEES[3]},
        {"url": "https://example.org/honey_bees/2"},
    ],
)
def test_each_signal_raises_a_link(topic_model, signal):
    assert (
        0 < priority(topic_model, link(topic_model)) < priority(topic_model, link(topic_model, **signal)) < 1
    )


def test_hubs_raise_a_link_and_host_names_do_not(topic_model):
    assert priority(topic_model, link(topic_model), hub=1) > priority(topic_model, link(topic_model))
    for url in ("https://honey.example/17", "https://honey.example"):
        assert priority(topic_model, link(topic_model, url=url)) == priority(topic_model, link(topic_model))


def test_more_parents_move_a_link_up_or_down(topic_model):
    first = link(topic_model, parent=0.8)
    up, down = (
        priority(topic_model, merge(first, link(topic_model, parent=parent))) for parent in (0.9, 0.05)
    )
    assert down < priority(topic_model, first) < up


def test_evidence_survives_json_and_stays_small(topic_model):
    known = link(topic_model)
    for number in range(2000):
        known = json.loads(json.dumps(merge(known, link(topic_model, 0.0, f"anchor{number} text"))))
    assert len(json.dumps(known)) < 200
    assert 0 < priority(topic_model, known) < 0.01


def test_waiting_links_profit_from_what_is_learned_later(topic_model):
    waiting = link(topic_model, anchor="Propolis")
    before = priority(topic_model, waiting)
    for text in OTHERS + ["Propolis. " + text for text in MORE_BEES]:
        topic_model.observe(topic_terms(text))
    assert priority(topic_model, waiting) > before
