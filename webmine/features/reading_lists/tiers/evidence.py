"""What the words of a page say about a keyword, passage by passage."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

from webmine.text.languages import is_english, stop_words
from webmine.text.matching.density import count_words, keyword_terms
from webmine.text.outline import Landmark
from webmine.text.passages import Passage, cut_passages, estimate_words
from webmine.text.tokens import pair_characters, stem, tokenize
from webmine.text.topic_stopwords import TOPIC_STOP_WORDS

QUESTION_WORDS = 5  # from this length on, a keyword's "what" and "have" are not its subject
LEAST_WORDS = 15  # that can explain anything
_MAX_CHARACTERS = 1_000_000
_LIKELIEST = 3  # passages that speak for a page
_SHORT_PAGE = 2  # passages
_TITLE_REPEATS = 2
_PAGES_THAT_REPEAT = 3
_LINKED_SHARE = 0.5
_PHRASE_WORDS, _SENTENCE_WORDS, _PARAGRAPH_WORDS = 5, 8, 30
_SENTENCE_END = re.compile(r"[.!?:](?!\w)|[。！？।]")
_FULL_STOP = re.compile(r"\w[.!?](?!\S)|[。！？।]")
_PARAMETERS = re.compile(r"(?<=\w)\([^()]*\)")  # "close(stream)" is no heading about streams
_PROSE_SHARE = 0.15  # of a passage's words, in lines as long as a sentence
_FULL_PASSAGE = 40  # words
_SATURATION = 1.5
_OPENING = 1.5
_OPENING_CHARACTERS = 100
_OTHER_FORM = 0.5  # what "generations" counts for "generators"
_ASKING = frozenset("who what which when where why how".split())  # noqa: SIM905
_STATEMENT = re.compile(r"(?:the |an? )?(while|for|if|with|unless|until)\W", re.IGNORECASE)
_SYLLABUS_WORDS = frozenset("introduction intro overview basics fundamentals understanding".split())  # noqa: SIM905


class Candidate(NamedTuple):
    rank: int
    title: str
    text: str
    stuffed: bool = False
    outline: Sequence[Landmark] = ()
    site: str = ""
    language: str | None = None
    keyword_count: int | None = None


@dataclass(slots=True)
class PassageMatch:
    """How one passage matches the keyword. Shares are of the keyword's words, from 0 to 1."""

    passage: Passage
    stems: list[str]
    words: float  # without labels, menus and other scraps
    coverage: float  # in the passage, its headings or the page's title
    heading: float  # how near its own heading is to the keyword
    proximity: float
    uses: float  # of the keyword's rarest word in the passage; opening a paragraph counts as one more
    strength: float  # what passages are ordered by
    excerpt: str = ""  # the stretch of it that a model should read


@dataclass(slots=True)
class WordEvidence:
    passages: list[Passage]
    matches: list[PassageMatch]  # of the likeliest passages that can be read, best first
    first: PassageMatch | None  # of the first passage of prose that has all the keyword's words
    counts: Counter[str]  # the stems of the likeliest passages and of the title
    title: float  # how near the title is to the keyword
    focus: float  # the share of its text in passages with all the keyword's words; 1 for a short page
    other_forms: list[str]  # its words that share only a stem with the keyword's, commonest first
    is_list: bool  # it has the keyword, but only in an index or among links
    is_site_text: bool  # it has the keyword, but only in what its site repeats


@lru_cache(maxsize=1024)
def subject_words(keyword: str, language: str | None = None) -> list[str]:
    """The words of a keyword or a question that say what it is about."""
    words = [token for term in keyword_terms(keyword, language) for token in term]
    is_question = len(words) >= QUESTION_WORDS or (words and words[0] in _ASKING)
    empty = _stop_words(language) if is_question else _SYLLABUS_WORDS
    # In "while loops" and "the with statement", the small word is the subject.
    if not is_question and (named := _STATEMENT.match(keyword)) and named[1].lower() not in words:
        words.insert(0, named[1].lower())
    return [word for word in words if word not in empty] or words


def keyword_size(keyword: str, language: str | None = None) -> int:
    return count_words(subject_words(keyword, language))


def gather_evidence(keyword: str, candidates: Sequence[Candidate]) -> list[WordEvidence]:
    return [
        _PageScanner(keyword, candidate.language).read(candidate, repeated)
        for candidate, repeated in zip(candidates, _repeated_lines(candidates), strict=True)
    ]


@lru_cache(maxsize=64)
def _stop_words(language: str | None) -> frozenset[str]:
    return frozenset(TOPIC_STOP_WORDS) | (frozenset() if is_english(language) else stop_words(language))


def _repeated_lines(candidates: Sequence[Candidate]) -> list[set[str]]:
    """For each page, the lines that its site has on three of the results, or on both of two."""
    lines = [set(candidate.text.split("\n")) if candidate.site else set() for candidate in candidates]
    pages = Counter(candidate.site for candidate in candidates)
    holders: dict[str, Counter[str]] = defaultdict(Counter)
    for candidate, own in zip(candidates, lines, strict=True):
        holders[candidate.site].update(own)
    repeated = []
    for candidate, own in zip(candidates, lines, strict=True):
        least = min(_PAGES_THAT_REPEAT, max(2, pages[candidate.site]))
        shared = {line for line in own if holders[candidate.site][line] >= least}
        are_versions = least < _PAGES_THAT_REPEAT and 2 * sum(map(len, shared)) > len(candidate.text)
        repeated.append(set() if are_versions else shared)
    return repeated


class _PageScanner:
    """Reads pages of one language for one keyword."""

    def __init__(self, keyword: str, language: str | None) -> None:
        words = subject_words(keyword, language)
        if any(len(term) > 1 for term in keyword_terms(keyword, language)):
            words = [word for term in keyword_terms(keyword, language) for word in pair_characters([*term])]
        self._language = language
        self._stems = stem(words, language)
        self._word_of = dict(zip(self._stems, words, strict=True))
        self._is_stop_word = (_stop_words(language) - set(words)).__contains__
        is_strict = is_english(language) and keyword_size(keyword) < QUESTION_WORDS
        self._other_form = _OTHER_FORM if is_strict else 1.0
        self._forms: Counter[str] = Counter()

    def read(self, page: Candidate, repeated: set[str]) -> WordEvidence:
        title, in_title = self._scan(page.title)
        passages = cut_passages(page.text[:_MAX_CHARACTERS], page.outline)
        names = {name for each in passages for name in each.headings}
        headings = {name: self._scan(_PARAMETERS.sub("", name)) for name in names}
        matches, in_lists = [], False
        for passage in passages:
            lines = [line for line in passage.body.split("\n") if line not in repeated]
            stems, found = self._scan("\n".join(lines))
            if _is_list(passage, lines):
                in_lists |= bool(found)
            elif stems:
                around = [(title, in_title), *(headings[name] for name in passage.headings)]
                matches.append(self._match(passage, lines, stems, found, around))
        has_keyword = any(match.coverage for match in matches)
        likeliest = sorted(matches, key=lambda match: -match.strength)[:_LIKELIEST]
        forms = [word for word, _ in self._forms.most_common() if word not in self._word_of.values()]
        for match in likeliest:
            match.excerpt = self._excerpt(match.passage, repeated)
        return WordEvidence(
            passages,
            likeliest,
            next(filter(_can_open_reading, matches), None),
            Counter(title * _TITLE_REPEATS + [word for match in likeliest for word in match.stems]),
            self._nearness(title, in_title),
            self._focus([match for match in matches if match.words >= LEAST_WORDS]),
            forms,
            is_list=in_lists and not has_keyword,
            is_site_text=not has_keyword and bool(self._scan("\n".join(repeated))[1]),
        )

    def _scan(self, text: str) -> tuple[list[str], dict[str, list[float]]]:
        """The text's stems, and for each of the keyword's that it has, what each use of it counts."""
        words = list(filterfalse(self._is_stop_word, pair_characters(tokenize(text))))
        stems = stem(words, self._language)
        found = defaultdict(list)
        if not self._word_of.keys().isdisjoint(stems):
            for word, root in zip(words, stems, strict=True):
                if root in self._word_of:
                    self._forms[word] += 1
                    is_same = _singular(word) == _singular(self._word_of[root])
                    found[root].append(1.0 if is_same else self._other_form)
        return stems, found

    def _match(
        self,
        passage: Passage,
        lines: list[str],
        stems: list[str],
        found: dict[str, list[float]],
        around: list[tuple[list[str], dict[str, list[float]]]],
    ) -> PassageMatch:
        """`around` has the scans of the page's title and of the passage's headings, outermost first."""
        wanted = max(1, len(self._word_of))
        places = [found, *(uses for _, uses in around)]
        coverage = sum(max(max(uses.get(root, [0.0])) for uses in places) for root in self._word_of) / wanted
        frequency = sum(sum(uses) / (sum(uses) + _SATURATION) for uses in found.values()) / wanted
        heading = self._nearness(*around[-1])
        proximity = max(self._proximity(each) for each in (stems, around[0][0], around[-1][0]))
        # The place to start reading is where the outermost section that is named for the keyword opens.
        opened = len(passage.opening) + (passage.position <= 2 and len(passage.headings) <= 1)
        outer = max((self._nearness(*name) for name in around[: len(around) - opened]), default=0.0)
        inner = max((self._nearness(*name) for name in around[len(around) - opened :]), default=0.0)
        strength = coverage + frequency + max(inner - outer / 2, outer / 3) * _OPENING + proximity / 2
        cells = (estimate_words(cell) for line in lines for cell in line.split("\t"))
        words = sum(size for size in cells if size >= _PHRASE_WORDS)
        # A few words under a heading say little.
        strength *= min(1.0, 0.5 + words / _FULL_PASSAGE / 2)
        least = min((sum(found.get(root, [])) for root in self._word_of), default=0.0)
        least += bool(least) and any(map(self._opens_with_keyword, lines))
        for section in passage.in_outer_sections():
            if (nearness := self._nearness(*around[len(section.headings)])) > heading:
                passage, heading = section, nearness
        return PassageMatch(passage, stems, words, coverage, heading, proximity, least, strength)

    @staticmethod
    def _focus(matches: list[PassageMatch]) -> float:
        if len(matches) <= _SHORT_PAGE:
            return 1.0
        return sum(match.words for match in matches if match.uses) / sum(match.words for match in matches)

    def _opens_with_keyword(self, line: str) -> bool:
        """Whether a paragraph begins as a definition does."""
        words = pair_characters(tokenize(line[:_OPENING_CHARACTERS]))[: len(self._stems) + 2]
        is_sentence = estimate_words(line) >= _SENTENCE_WORDS
        return is_sentence and self._word_of.keys() <= set(stem(words, self._language))

    def _excerpt(self, passage: Passage, repeated: set[str]) -> str:
        """The opening, unless it has none of the keyword's words: then the stretch that has most."""
        if own := [line for line in passage.body.split("\n") if line not in repeated]:
            passage = passage._replace(text="\n".join(own), opening=())
        excerpts = passage.excerpts()
        counts = [len(self._scan(excerpt)[1]) for excerpt in excerpts]
        return excerpts[0 if counts[0] else counts.index(max(counts))]

    def _nearness(self, name: list[str], found: dict[str, list[float]]) -> float:
        """The cosine of a title's or heading's words to the keyword's."""
        size = len({word for word in name if not word.isdigit() or word in found})
        return sum(map(max, found.values())) / math.sqrt(max(1, len(self._word_of)) * max(1, size))

    def _proximity(self, stems: list[str]) -> float:
        """The share of the keyword's neighbouring words that the text has at most one word apart."""
        pairs = set(map(frozenset, pairwise(self._stems)))
        if self._word_of.keys().isdisjoint(stems):
            return 0.0
        if not pairs:
            return 1.0
        found = {
            frozenset((word, later))
            for place, word in enumerate(stems)
            if word in self._word_of
            for later in stems[place + 1 : place + 3]
        }
        return len(pairs & found) / len(pairs)


def _can_open_reading(match: PassageMatch) -> bool:
    """Whether it has the keyword and a whole sentence, which a command's synopsis lacks."""
    return bool(match.uses and match.words >= LEAST_WORDS and _FULL_STOP.search(match.passage.body))


def _is_list(passage: Passage, lines: list[str]) -> bool:
    """Whether it is links, or many short lines with next to no sentence, as an index is."""
    sizes = list(map(estimate_words, lines))
    in_sentences = sum(
        size
        for line, size in zip(lines, sizes, strict=True)
        if size >= _PARAGRAPH_WORDS or (size >= _SENTENCE_WORDS and _SENTENCE_END.search(line))
    )
    is_terse = len(sizes) >= _SENTENCE_WORDS and in_sentences < _PROSE_SHARE * sum(sizes)
    return is_terse or passage.link_share * len(passage.text) >= _LINKED_SHARE * max(1, len(passage.body))


def _singular(word: str) -> str:
    """Enough to tell an English plural from another word with the same stem."""
    return word.removesuffix("s").removesuffix("e").rstrip("iy")
