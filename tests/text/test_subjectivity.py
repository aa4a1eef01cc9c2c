import subprocess
import sys

import pytest

from webmine.text.subjectivity import subjectivity


@pytest.mark.parametrize(
    ("text", "textblob_value"),
    [
        ("The heap holds objects.", 0.0),
        ("", 0.0),
        ("A good book", 0.6),
        ("A very good book", 0.78),
        ("I love it, it is terribly beautiful", 0.8),
    ],
)
def test_values_are_textblobs(text, textblob_value):
    assert subjectivity(text) == pytest.approx(textblob_value)


def test_nltk_is_not_imported():
    code = "import sys, webmine.text.subjectivity as s; s.subjectivity('good'); print('nltk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
