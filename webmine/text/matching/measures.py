"""What is measured of a page for each keyword that it ranks for."""

from typing import Any

from webmine.text.languages import detect_language
from webmine.text.matching.density import measure_keyword
from webmine.text.subjectivity import subjectivity
from webmine.text.tokens import tokenize


def measure_for(keywords: list[str], text: str) -> list[dict[str, Any]]:

    tokens, opinion, language = tokenize(text), subjectivity(text), detect_language(text)
    return [
        {**measure_keyword(keyword, tokens, language)._asdict(), "subjectivity": opinion}
        for keyword in keywords
    ]
