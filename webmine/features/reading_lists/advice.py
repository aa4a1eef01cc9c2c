"""What to try when no page explains a keyword: another spelling, or a wider wording."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from webmine.features.reading_lists.tiers.evidence import subject_words
from webmine.text.tokens import is_unspaced, stem, tokenize

_CLOSE = 0.8
_SHORTEST_CORRECTED = 4  # letters


def advise(keyword: str, unit: str, texts: Iterable[str], stored: Counter[str]) -> str:
    """`texts` are those of the keyword's results, and `stored` counts words of other pages.

    >>> advise("list comprehentions", "", ["A list comprehension, or two comprehensions."], Counter())
    'No page explains this keyword. Did you mean “list comprehensions”?'
    """
    known = Counter(word for text in texts for word in tokenize(text)) + stored
    words = subject_words(keyword)
    spelt = keyword
    for word in words:
        if word not in known and (correction := _correction(word, known)):
            spelt = re.sub(rf"\b{re.escape(word)}\b", correction, spelt, flags=re.IGNORECASE)
    # A correction cannot help while another of the words is unknown.
    if spelt != keyword and all(word in known for word in subject_words(spelt)):
        return f"No page explains this keyword. Did you mean “{spelt}”?"
    wider = _wider(words, known) or unit
    example = f", such as “{wider}”" if wider else ""
    return f"No page explains this keyword. Check its spelling, or try a wider wording{example}."


def _correction(word: str, known: Counter[str]) -> str | None:
    if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
        return None
    alike = [other for other in known if abs(len(other) - len(word)) <= 2 and other[0] == word[0]]
    close = get_close_matches(word, alike, 1, _CLOSE)
    # Another form of the same word shows that it is spelt well.
    return close[0] if close and stem(close) != stem([word]) else None


def _wider(words: list[str], known: Counter[str]) -> str:
    """The keyword without its rarest word, provided that pages have all the others."""
    if len(words) < 2 or any(map(is_unspaced, words)):
        return ""
    rarest = min(words, key=known.__getitem__)
    others = [word for word in words if word != rarest]
    if others == words[:1]:  # "machine" is not wider than "machine learning", but something else
        return ""
    return " ".join(others) if all(word in known for word in others) else ""
