import random

import pytest

from benchmarks import impact_tiers
from tests.datasets import dataset
from webmine.features.reading_lists.tiers.faults import Candidate
from webmine.features.reading_lists.tiers.impact import consensus_tiers
from webmine.text.grading.wordings import Query
from webmine.text.outline import Landmark

KEYWORD = "memory management"
COMPUTING = [f"heap{number}" for number in range(150)]
COOKING = [f"soup{number}" for number in range(150)]
TIDES = (
    "Tides are the rise and fall of the sea, caused by the pull of the Moon and the Sun. "
    "Most coasts have two high tides a day, and tides are strongest at new and full moon."
)
BREAD = (
    "Rye bread is made from flour, water and a sour starter. The dough rests overnight, "
    "and is then baked slowly in a covered tin until the crust is dark."
)


def prose(seed, vocabulary=COMPUTING, mention=KEYWORD, words=70):
    return " ".join([mention, *random.Random(seed).choices(vocabulary, k=words)])


def judge(keyword, *pages, **options):
    """Each page is a text, or the fields of a candidate."""
    fields = [{"text": page} if isinstance(page, str) else page for page in pages]
    candidates = [Candidate(rank, **{"title": "", **each}) for rank, each in enumerate(fields, 1)]
    return consensus_tiers(Query(keyword), candidates, **options).verdicts


def tiers(keyword, *pages, **options):
    return [verdict.tier for verdict in judge(keyword, *pages, **options)]


@pytest.fixture(params=["words", "meaning"])
def either(request):
    """No model, then the default ones."""
    return request.getfixturevalue("models") if request.param == "meaning" else None


def test_few_pages():
    assert tiers(KEYWORD) == []
    assert tiers(KEYWORD, prose(1)) == ["high"]
    assert tiers(KEYWORD, "", prose(2)) == ["low", "high"]


def test_nothing_is_high_unless_it_explains_the_keyword(either):
    assert tiers("tides", BREAD, TIDES, models=either) == ["low", "high"]
    assert tiers("volcanoes", BREAD, TIDES, models=either) == ["low", "low"]
    assert "high" not in tiers("tides", BREAD + " It keeps well, whatever the tides do.", models=either)


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ({"text": prose(0, COOKING, ""), "keyword_count": 0}, "does not mention"),
        ({"title": KEYWORD, "text": prose(0), "stuffed": True}, "stuffing"),
    ],
)
def test_rank_does_not_save_spam_or_another_subject(first, reason):
    verdicts = judge(KEYWORD, first, *map(prose, range(2, 9)))
    assert verdicts[0].tier == "low"
    assert reason in verdicts[0].reason
    assert "high" in [verdict.tier for verdict in verdicts]


@pytest.mark.parametrize("mention", ["", "management"])
def test_a_majority_on_another_subject_does_not_win(mention):
    found = tiers(KEYWORD, *(prose(seed, COOKING, mention) for seed in range(7)), *map(prose, range(3)))
    assert "high" not in found[:7]
    assert "high" in found[7:]


def test_a_section_of_a_long_page_is_the_reading(either):
    before = "\n\n".join(["Baking", *[BREAD] * 60]) + "\n\n"
    outline = [
        Landmark("heading", 0, "Baking", level=2, anchor="baking"),
        Landmark("heading", len(before), "Tides", level=2, anchor="sea"),
    ]
    page = {"title": "Almanac", "text": f"{before}Tides\n\n{TIDES}", "outline": outline, "keyword_count": 4}
    [verdict] = judge("tides", page, models=either)
    assert (verdict.tier, verdict.passage.body, verdict.minutes) == ("high", TIDES, 1)
    assert verdict.passage.url_in("https://example.org/almanac") == "https://example.org/almanac#sea"
    assert verdict.reason == "Explains it under “Tides”; uses the keyword's words 4 times."
    [verdict] = judge("tides", page | {"keyword_count": 1}, models=either)
    assert verdict.reason.endswith("; uses a word of the keyword once.")


def test_an_index_is_no_reading(either):
    index = "\n".join(f"tides, {word}" for word in BREAD.split()[:20])
    listed, explained = judge("tides", {"title": "Index", "text": index}, TIDES, models=either)
    assert (listed.tier, explained.tier) == ("low", "high")
    assert "index" in listed.reason


def test_an_index_of_long_entries_is_no_reading(either):
    entry = "tides of the {} sea, The Rise and Fall of the Tides, Tables of High Water"
    index = "\n".join(entry.format(word) for word in COOKING[:12])
    assert tiers("tides", {"title": "Tides", "text": index}, models=either) == ["low"]


def test_a_heading_among_menus_explains_nothing(either):
    text = (
        "This chapter is about the tides.\nPrev\tUp\tPart II. The Sea\tHome\tNext\n4.2. Waves\t5.1. The Moon"
    )
    assert tiers("tides", {"title": "Chapter 5. Tides", "text": text}, models=either) != ["high"]


def test_an_aside_in_a_long_page_is_not_high(either):
    aside = BREAD + " Bakers by the sea once sold it between tides, for the tides set their day."
    assert tiers("tides", "\n\n".join([*[BREAD] * 30, aside, *[BREAD] * 30]), models=either) != ["high"]


def test_release_notes_come_after_a_lesson(either):
    notes, lesson = judge(
        "tides",
        *({"title": title, "text": TIDES} for title in ("What's New in Tides", "Tides")),
        models=either,
    )
    assert (notes.tier, lesson.tier) == ("average", "high")
    assert tiers("tides", {"title": "Tides 2.0 release notes", "text": TIDES}, models=either) == ["high"]


def manual_page(*sections):
    """The fields of a page, from the level, heading and text of each section."""
    text, outline = "", []
    for level, heading, body in sections:
        outline.append(Landmark("heading", len(text), cue=heading, level=level, anchor=heading.lower()))
        text += f"{heading}\n{body}".strip() + "\n"
    return {"text": text, "outline": outline}


def test_a_section_that_opens_with_a_subsection_is_the_reading():
    page = manual_page((2, "Bread", BREAD), (2, "Tides", ""), (3, "Causes", TIDES), (3, "More", BREAD * 20))
    [verdict] = judge("tides", page)
    assert (verdict.tier, verdict.passage.anchor, verdict.minutes) == ("high", "tides", 3)
    assert verdict.reason.startswith("Explains it under “Tides”")


def test_a_passage_is_not_recommended_twice():
    whole = manual_page((2, "Bread", BREAD * 20), (2, "Tides", TIDES))
    book, chapter = judge("tides", whole, manual_page((2, "Tides", TIDES)))
    assert (book.tier, chapter.tier) == ("low", "high")
    assert book.reason.startswith("Has the same passage as result 2")


def test_a_reading_does_not_start_at_a_synopsis():
    synopsis = "SHOW TIDES [ FOR port_name [, ...] ] [ FROM first_day ] [ UNTIL last_day ] [ AS chart ]"
    page = manual_page((2, "Synopsis", synopsis), (2, "Description", TIDES))
    assert judge("tides", page | {"title": "Tides"})[0].passage.body == TIDES


def test_a_parameter_does_not_name_a_section():
    page = manual_page((2, "bake(tides)", BREAD), (2, "knead(dough)", BREAD * 20))
    assert tiers("tides", page) != ["high"]


def test_while_is_the_subject_of_while_loops():
    text = (
        "The {0} loop repeats a block of code again and again. A {0} loop ends when its work has been done."
    )
    pages = [{"title": f"The {word} loop", "text": text.format(word)} for word in ("for", "while")]
    assert tiers("While loops", *pages) == ["average", "high"]


def test_what_a_site_repeats_has_no_vote(either):
    pages = [{"text": f"{TIDES}\n{prose(seed, COOKING, '')}", "site": "example.org"} for seed in range(3)]
    for verdict in judge("tides", *pages, models=either):
        assert verdict.tier == "low"
        assert "repeats" in verdict.reason


def test_a_word_with_the_same_stem_does_not_pass_for_the_keyword():
    text = "The collector sorts objects into three generations. Older generations are examined less often."
    [verdict] = judge("generators", {"text": f"{BREAD} {text}", "keyword_count": 0})
    assert verdict.tier != "high"
    assert verdict.reason.endswith("does not mention the keyword as typed, but has “generations”.")


def test_the_models_have_no_say_in_a_language_that_they_do_not_know(models):
    text = (
        "Die Gezeiten sind das Steigen und Fallen des Meeres. Der Mond und die Sonne verursachen die "
        "Gezeiten, und an den meisten Küsten gibt es zweimal am Tag eine Flut."
    )
    page = {"text": text, "language": "de"}
    assert judge("Gezeiten", page, models=models) == judge("Gezeiten", page)
    assert tiers("Gezeiten", page) == ["high"]


def test_only_a_few_passages_of_a_long_page_are_read_by_the_models(models, monkeypatch):
    asked, scores = [], models.reranker.scores
    monkeypatch.setattr(
        models.reranker, "scores", lambda query, texts: asked.extend(texts) or scores(query, texts)
    )
    assert tiers("tides", "\n\n".join([TIDES] * 300), models=models) == ["high"]
    assert len(asked) == 2


def test_the_unit_tells_which_sense_is_meant(either):
    living = (
        "Cells are the smallest units of life. In biology, all plants and animals are made of cells, "
        "each with a membrane around its cytoplasm and nucleus."
    )
    tabular = (
        "Cells are the boxes of a spreadsheet. Click on cells to type numbers or formulas, "
        "and drag across rows and columns to select a range."
    )
    pages = [{"title": "Cells", "text": text} for text in (living, tabular)]
    assert tiers("cells", *pages, models=either, unit="Biology") == ["high", "low"]
    assert tiers("cells", *pages, models=either, unit="Spreadsheets") == ["low", "high"]


def test_a_page_that_is_like_one_near_the_unit_has_the_same_sense(either):
    texts = (
        "Exceptions in Python basics: Python raises exceptions when a statement fails, "
        "and a Python program handles exceptions with a try statement and an except clause.",
        "Errors that are detected during execution are called exceptions. A program handles "
        "exceptions with a try statement, whose except clause runs when a statement fails.",
    )
    pages = [{"title": "Exceptions", "text": text} for text in texts]
    assert tiers("exceptions", *pages, models=either, unit="Python basics") == ["high", "high"]


@pytest.mark.slow
def test_by_words_alone_the_high_tier_beats_the_engine_on_cranfield():
    searches = impact_tiers.load_searches(dataset("relevance"), "cranfield")[::3]  # the benchmark has all
    size, ours, theirs = impact_tiers.compare(searches, impact_tiers.by_consensus(searches))
    assert size >= impact_tiers.TARGET_PAGES
    assert ours / theirs >= 1.1
