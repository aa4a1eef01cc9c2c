"""What a list says when no page is high: what may explain the keyword, another spelling, or other words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from webmine.features.reading_lists.tiers.faults import Candidate
from webmine.features.reading_lists.tiers.impact import Tier, Verdict
from webmine.text.grading.pages import unnumbered
from webmine.text.grading.wordings import subject_words
from webmine.text.tokens import stem, tokenize

_OWN_TERMS, _LONGEST_TERM = 3, 50  # headings, and their characters
_CLOSE = 0.8
_SHORTEST_CORRECTED = 4  # letters


def advise(keyword: str, results: Sequence[Candidate], verdicts: Sequence[Verdict], stored: str) -> str:
    """`stored` is text of other pages than the results.

    >>> advise("list comprehentions", [], [], "Two list comprehensions")
    'No page explains this keyword. Did you mean “list comprehensions”?'
    """
    tokens = tokenize(" ".join([stored, *(f"{one.title} {one.text}" for one in results)]))
    known, said = Counter(tokens), f" {' '.join(tokens)} "
    may = any(verdict.tier is Tier.AVERAGE for verdict in verdicts)
    opening = (
        "No page is a sure fit, but the average ones may be: check them."
        if may
        else "No page explains this keyword."
    )
    words = subject_words(keyword)
    spelt = keyword
    for word in words:
        if word not in known and (correction := _correction(word, known)):
            spelt = re.sub(rf"\b{re.escape(word)}\b", correction, spelt, flags=re.IGNORECASE)
    if spelt != keyword and f" {' '.join(tokenize(spelt))}".removesuffix("s") in said:
        return f"{opening} Did you mean “{spelt}”?"
    if terms := _own_terms(words, results, verdicts):
        return f"{opening} Try the pages' own words, such as {_quoted(terms, ' or ')}."
    # Without its unknown words, if the pages have the rest together.
    wider = " ".join(word for word in words if word in known)
    is_wider = wider and words[-1] in known and len(wider.split()) == len(words) - 1
    example = f", such as “{wider}”" if is_wider and f" {wider} " in said else ""
    return f"{opening} Check its spelling, or try a wider wording{example}."


def describe_parts(parts: Mapping[str, bool]) -> str | None:
    """
    >>> describe_parts({"stacks": True, "queues": False})
    'Covered: “stacks”. Not found: “queues”.'
    """
    groups = {
        "Covered": [*filter(parts.get, parts)],
        "Not found": [part for part in parts if not parts[part]],
    }
    sentences = [f"{label}: {_quoted(names, ', ')}." for label, names in groups.items() if names]
    return " ".join(sentences) if any(parts.values()) else None


def _own_terms(words: list[str], results: Sequence[Candidate], verdicts: Sequence[Verdict]) -> list[str]:
    """The headings of the passages that may explain it, best first."""
    likely = sorted(zip(verdicts, results, strict=True), key=lambda pair: -pair[0].score)
    names = (
        unnumbered((result.title, *verdict.passage.headings)[-1])
        for verdict, result in likely
        if verdict.tier is Tier.AVERAGE and verdict.passage
    )
    new = (
        name
        for name in names
        if len(tokenize(name)) > 1 and len(name) <= _LONGEST_TERM and subject_words(name) != words
    )
    return list(dict.fromkeys(new))[:_OWN_TERMS]


def _quoted(names: Sequence[str], joint: str) -> str:
    return joint.join(f"“{name}”" for name in names)


def _correction(word: str, known: Counter[str]) -> str | None:
    if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
        return None
    alike = [other for other in known if abs(len(other) - len(word)) <= 2 and other[0] == word[0]]
    close = get_close_matches(word, alike, 1, _CLOSE)
    # Another form of the same word shows that it is spelt well.
    return close[0] if close and stem(close) != stem([word]) else None
