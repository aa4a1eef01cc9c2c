"""Say which word or filter is the cause when no page matches, and suggest a query that finds some."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from webmine.errors import InputError
from webmine.features.explore.criteria import Criteria, period
from webmine.features.explore.queries import Search
from webmine.store.fulltext import words
from webmine.store.fulltext.index import Index
from webmine.text.matching.query import typed_terms
from webmine.text.messages.wording import counted
from webmine.text.tokens import is_unspaced, tokenize

_FILTERS = {
    "site": "site",
    "since": "first date",
    "until": "last date",
    "tier": "tier",
    "category": "category",
    "page_set": "set",
    "language": "language",
    "cites": "citation",
}
_LOWER_CASE_OPERATOR = re.compile(
    r'"[^"]*"|(?<=[\s(])((?i:or|not|and|near(?:/\d+)?))(?=\s+\S)|^((?i:not))(?=\s+\S)'
)
_TERMS_TRIED = 12
_SPELLINGS_TRIED = 12
_SHORT_WORD = 5  # letters; such a word may have one slip, and a longer one two


class Diagnosis(NamedTuple):
    causes: list[str]
    suggestion: str | None = None  # a query that finds pages


def diagnose(index: Index, criteria: Criteria) -> Diagnosis:
    def count(other: Criteria) -> int:
        return Search(index, other).count()

    if criteria.since and criteria.until and period(criteria.since)[0] > period(criteria.until)[1]:
        return Diagnosis([f"The dates are reversed: {criteria.since} is after {criteria.until}. Swap them."])
    if not criteria.gone and (gone := count(replace(criteria, gone=True))):
        return Diagnosis([f"Left out for being gone: {counted(gone, 'page')}."])
    bare = Criteria(
        criteria.query, taxonomy=criteria.taxonomy, synonyms=criteria.synonyms, gone=criteria.gone
    )
    if count(bare):
        return Diagnosis(list(_filter_causes(index, criteria, bare, count)))
    if not criteria.query.strip():
        return Diagnosis(["The collection has no pages."])
    return _query_causes(index, criteria.query, lambda query: count(replace(bare, query=query)))


def _nearest_spelling(index: Index, word: str, count: Callable[[str], int]) -> str | None:
    """Return the collection's word that the fewest slips lead to, and of those the one in most pages."""
    if len(word) < 3 or word.isdigit() or is_unspaced(word):
        return None
    slips = 1 if len(word) <= _SHORT_WORD else 2
    known = words.of_length(index.connection, index.collection, len(word) - slips, len(word) + slips)
    close = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=_SPELLINGS_TRIED)
    held = [(distance, -pages, other) for other, distance, _ in close if (pages := count(other))]
    return min(held)[2] if held else None


def _query_causes(index: Index, query: str, count: Callable[[str], int]) -> Diagnosis:
    if not tokenize(query):
        return Diagnosis(["The query holds no word."])
    causes = []
    typed = [found[0] for found in _LOWER_CASE_OPERATOR.finditer(query) if found.lastindex]
    meant = _LOWER_CASE_OPERATOR.sub(lambda found: found[0].upper() if found.lastindex else found[0], query)
    for word in dict.fromkeys(word for word in typed if not word.isupper()):
        causes.append(
            f"“{word}” was searched for as a word. As an operator, write it in capitals: {word.upper()}."
        )
    holders = {term: count(term) for term in typed_terms(meant)[:_TERMS_TRIED]}
    for term in (term for term, pages in holders.items() if not pages):
        tokens = tokenize(term)
        if "*" in term:
            causes.append(f"No page has words that fit {term}.")
        elif is_unspaced(tokens[0]) or not (missing := [word for word in tokens if not count(word)]):
            causes.append(f"No page has the phrase “{term.strip(chr(34))}”.")
        else:
            causes += [f"No page has the word “{word}”." for word in missing]
            for word in missing:
                if spelling := _nearest_spelling(index, word, count):
                    meant = re.sub(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", spelling, meant)
    if all(holders.values()):
        each = ", ".join(f"{term} in {counted(pages, 'page')}" for term, pages in holders.items())
        causes.append(f"Each part is found, but no page has them as the query asks: {each}.")
    try:
        return Diagnosis(causes, meant if meant != query and count(meant) else None)
    except InputError:  # a "near" that cannot be an operator where it stands
        return Diagnosis(causes)


def _filter_causes(
    index: Index, criteria: Criteria, bare: Criteria, count: Callable[[Criteria], int]
) -> Iterator[str]:
    alone = {
        f"{label} “{value}”": replace(bare, **{name: value})
        for name, label in _FILTERS.items()
        if (value := getattr(criteria, name))
    }
    alone |= {
        f"{pair[0] or 'any field'} “{pair[1]}”": replace(bare, fields=[pair]) for pair in criteria.fields
    }
    alone |= {f"{pair[0]} is “{pair[1] or 'any'}”": replace(bare, values=[pair]) for pair in criteria.values}
    alone |= {f"only “{state}”": replace(bare, only=[state]) for state in criteria.only}
    left = {name: count(one) for name, one in alone.items()}
    whole = f"the query's {counted(count(bare), 'page')}" if bare.query.strip() else "the pages"
    if not all(left.values()):
        yield from (f"The filter {name} leaves none of {whole}." for name, pages in left.items() if not pages)
    elif left:
        each = ", ".join(f"{name} leaves {pages:,}" for name, pages in left.items())
        yield f"None of {whole} passes all the filters together: {each}."
    if criteria.language and not count(Criteria(language=criteria.language)):
        yield f"The collection's languages are: {', '.join(filter(None, index.languages)) or 'unknown'}."
    if (criteria.since or criteria.until) and not count(replace(bare, since="0001")):
        yield f"None of {whole} has a date of publication."
