"""We read TextBlob's data files directly, so these tests hold them to its public classes."""

import pytest
from textblob import TextBlob, Word
from textblob.taggers import PatternTagger

from webmine.text.subjectivity import subjectivity
from webmine.text.word_lists import word_list


def entries(name):
    lines = (line.split() for line in word_list(name).splitlines() if not line.startswith(";"))
    return {line[0]: line[1] for line in lines if len(line) > 1}


@pytest.mark.parametrize(
    "text",
    ["The heap holds objects.", "A good book", "A very good book", "I love it, it is terribly beautiful"],
)
def test_subjectivity_is_textblobs(text):
    assert subjectivity(text) == pytest.approx(TextBlob(text).sentiment.subjectivity)


def test_the_spelling_list_has_the_counts_that_textblob_corrects_by():
    counts = entries("en-spelling.txt")
    shares = dict(Word("thw").spellcheck())
    assert len(counts) > 20_000
    assert shares["the"] == pytest.approx(int(counts["the"]) / sum(int(counts[word]) for word in shares))


def test_the_lexicon_has_the_words_that_textblob_tags():
    tags = entries("en-lexicon.txt")
    assert len(tags) > 50_000
    for word in ("well-known", "quickly"):
        assert PatternTagger().tag(word) == [(word, tags[word])]
