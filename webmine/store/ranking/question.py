"""The words that a ranking looks for: those of a person's question, or the telling ones of some pages."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from webmine.errors import InputError
from webmine.store.fulltext.index import Index
from webmine.store.summaries import count_languages, load_summaries
from webmine.text.languages import detect_language, is_english, likeliest_language, stop_words
from webmine.text.matching.query import MAX_CHARACTERS, Phrase, index_terms, wording_key
from webmine.text.tokens import pair_characters, tokenize
from webmine.text.topic_stopwords import TOPIC_STOP_WORDS

_EXAMPLES = 60
_CHARACTERS = 20_000
_CANDIDATES = 80
_TELLING_WORDS = 20
_SYNONYMS = 3  # that are graded
_WORDS = 60  # of a question
_LONGEST_PHRASE = 4  # words; the stop words of "is not null" count where they stand together


@dataclass(frozen=True)
class Question:
    text: str
    terms: tuple[Phrase, ...]  # words, and pairs of characters in scripts without spaces
    language: str | None = None
    pairs: tuple[Phrase, ...] = ()  # of words that stand together
    synonyms: tuple[str, ...] = ()  # the text again, with a synonym in place of some of its words


def typed_question(index: Index, text: str, synonyms: Mapping[str, Sequence[str]]) -> Question:
    """Stem the words for each language of the collection, and leave out stop words."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The question has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    sizes = count_languages(index.connection, index.collection)
    language = likeliest_language(text, sizes) or detect_language(text)
    key = f" {wording_key(text)} "
    others = {other: wording for wording in synonyms if f" {wording} " in key for other in synonyms[wording]}
    words = list(dict.fromkeys(pair_characters(tokenize(" ".join([text, *others])))))
    words = [word for word in words if word not in stop_words(language)] or words
    terms, pairs = [], []
    for stemmer in index.vocabulary().stemmers:
        topical = ([word for word in words if word not in stop_words(stemmer)] or words)[:_WORDS]
        terms += [term_of(word, stemmer) for word in topical]
        together = (pair for pair in pairwise(tokenize(text)) if pair[0] in topical and pair[1] in topical)
        pairs += [term_of(" ".join(pair), stemmer) for pair in together]
        pairs += [term_of(text, stemmer)] * (len(words) < len(tokenize(text)) <= _LONGEST_PHRASE)
    reworded = []
    for other, wording in islice(others.items(), _SYNONYMS):
        tokens, start = tokenize(text), len(key.partition(f" {wording} ")[0].split())
        reworded.append(" ".join([*tokens[:start], other, *tokens[start + len(wording.split()) :]]))
    return Question(text, tuple(dict.fromkeys(terms)), language, tuple(dict.fromkeys(pairs)), tuple(reworded))


def question_like(index: Index, page_ids: Sequence[int]) -> Question:
    """Choose the words that the pages use often, and that some other pages use too."""
    examples = page_ids[:: math.ceil(len(page_ids) / _EXAMPLES) or 1]
    weights: dict[tuple[str, str | None], float] = defaultdict(float)
    for page in load_summaries(index.connection, examples, text=True):
        words = pair_characters(tokenize(f"{page.title} {page.title} {page.text[:_CHARACTERS]}"))
        common = TOPIC_STOP_WORDS if is_english(page.language) else stop_words(page.language)
        for word, count in Counter(words).items():
            if word not in common and not word.isdigit():
                weights[word, page.language] += 1 + math.log(count)
    telling: dict[Phrase, tuple[float, str]] = {}
    for word, language in sorted(weights, key=weights.__getitem__, reverse=True)[:_CANDIDATES]:
        term = term_of(word, language)
        if term.stems and term not in telling and (holders := index.count(term)) > 1:
            telling[term] = weights[word, language] * math.log((index.size + 1) / holders), word
    terms = sorted(telling, key=telling.__getitem__, reverse=True)[:_TELLING_WORDS]
    return Question(" ".join(telling[term][1] for term in terms), tuple(terms))


def term_of(word: str, language: str | None) -> Phrase:
    return Phrase(tuple(index_terms(tokenize(word), language)))
