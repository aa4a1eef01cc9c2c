"""The query that finds more pages like some given ones: their most telling words."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from webmine.store import browsing
from webmine.store.fulltext.index import Index
from webmine.text.query import AnyOf, Phrase, index_terms
from webmine.text.tokens import tokenize
from webmine.text.topic_stopwords import TOPIC_STOP_WORDS

_EXAMPLES = 60
_CHARACTERS = 20_000
_CANDIDATES = 120
_WORDS = 20


def likeness_query(index: Index, page_ids: Sequence[int]) -> AnyOf | None:
    """None when the pages share no word with any other."""
    examples = page_ids[:: math.ceil(len(page_ids) / _EXAMPLES) or 1]
    weights: dict[str, float] = defaultdict(float)
    for page in browsing.load_summaries(index.connection, examples, text=True):
        tokens = tokenize(f"{page.title} {page.title} {page.text[:_CHARACTERS]}")
        topical = [token for token in tokens if token not in TOPIC_STOP_WORDS and not token.isdigit()]
        for word, count in Counter(index_terms(topical, page.language)).items():
            weights[word] += 1 + math.log(count)
    candidates = sorted(weights, key=weights.__getitem__, reverse=True)[:_CANDIDATES]
    total, holders = index.size, {word: index.count(Phrase((word,))) for word in candidates}
    telling = {
        word: weights[word] * math.log((total + 1) / holders[word])
        for word in candidates
        if holders[word] > 1
    }
    best = sorted(telling, key=telling.__getitem__, reverse=True)[:_WORDS]
    return AnyOf(tuple(Phrase((word,)) for word in best)) if best else None
