import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.text.sentences import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Tea is £2.", "Coffee is £3."],
        [
            "See M. S. Sheriff v. The State, and Neyveli Corpn. Ltd. v. Rao.",
            "Both apply the Act.",
            "So do we.",
        ],
        ["It speaks SQL.", "Use it, e.g. Monday to Friday."],
        ["1. Open the box.", "“Is it empty?”", "It is."],
        ["यह घर है।", "वह नहीं।"],
        ["Es war 3.5 m lang, z. B. über Land.", "Überall."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("aA1 .!?”)。\n"))
def test_nothing_but_spaces_is_lost(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
