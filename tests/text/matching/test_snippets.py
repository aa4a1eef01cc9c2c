import random

import pytest

from webmine.text.matching.query import parse_query, wanted_phrases
from webmine.text.matching.snippets import SNIPPET_CHARACTERS, highlight, snippet


def phrases_of(query):
    return wanted_phrases(parse_query(query))


def marked(pieces):
    return [text for text, is_marked in pieces if is_marked]


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("C++", "C, C# and C++.", ["C++"]),
        ("java", "JavaScript is not Java's twin", ["Java"]),
        ('"red fox"', "a red hen, Red  foxes", ["Red  foxes"]),
        ("strasse", "Die ﬁne Straße", ["Straße"]),
        ("café", "Un cafe\u0301 noir", ["café"]),
        ("管理", "内存管理很重要", ["管理"]),
        ("heap NOT stack", "heap and stack", ["heap"]),
    ],
)
def test_marks_what_the_index_matches(query, text, expected):
    assert marked(highlight(text, phrases_of(query))) == expected


@pytest.mark.parametrize(
    "word",
    ["happy", "dying", "hoping", "probability", "C++", ".NET", "管理", "İzmir", "isn’t", "Straße", "ﬁnal"],
)
def test_finds_a_word_deep_in_a_long_text(word):
    pieces = snippet("filler text " * 5000 + word + " more" * 100, phrases_of(word))
    assert marked(pieces) == [word]
    assert len("".join(text for text, _ in pieces)) < SNIPPET_CHARACTERS + 40


def test_prefers_the_passage_with_every_word():
    text = "ant " + "x " * 300 + "bee " + "x " * 300 + "ants meet a bee"
    assert marked(snippet(text, phrases_of("ant bee"))) == ["ants", "bee"]


def test_pieces_add_up_to_the_text():
    rng = random.Random(3)
    words = ["ant", "Ants", "bee", "ß", "İ", "\u00ad", "管", "理", "<b>", " ", " ", "'s", "™", "½"]
    for _ in range(300):
        text = "".join(rng.choices(words, k=rng.randint(0, 15)))
        pieces = highlight(text, phrases_of('ant "ant bee" "bee ant" 管理'))
        assert "".join(piece.text for piece in pieces) == text
