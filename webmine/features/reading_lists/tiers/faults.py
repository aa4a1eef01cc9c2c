"""What makes a result no reading, however well it fits: lists, a site's own lines, copies, another sense."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from webmine.text.grading.pages import Page, prose_share
from webmine.text.grading.wordings import subject_words
from webmine.text.languages import stop_words
from webmine.text.matching.density import count_words
from webmine.text.outline import Landmark
from webmine.text.passages import Passage, estimate_words
from webmine.text.tokens import pair_characters, stem, tokenize

if TYPE_CHECKING:
    from webmine.text.meaning.model import Models

STUFFED = "Shows keyword stuffing"
LIST = "Has it only in an index, a list of links or a few words"
SITE_TEXT = "Has it only in text that the site repeats on other pages"
COPIED = "Has the same passage as result {rank}, which is a shorter page"
OTHER_SENSE = "Seems to mean something else by it than the unit “{unit}” does"

_PAGES_THAT_REPEAT = 3
_LEAST_WORDS, _PHRASE_WORDS = 15, 5  # that can explain anything, in lines or cells that are no mere labels
_LIST_LINES, _LEAST_PROSE = 8, 0.15
_COMPILATION = 5  # times as long as a page that it repeats
_SHORT_TOPIC = 3  # words; a longer one tells its own sense
_IN_UNIT, _SENSE_GAP = 0.2, 0.15  # how near a passage is to the unit's name
_SAME_SENSE, _SAME_WORDS = 0.45, 0.12  # how alike two passages are, in meaning or in their share of words


class Candidate(NamedTuple):
    rank: int
    title: str
    text: str
    stuffed: bool = False
    outline: Sequence[Landmark] = ()
    site: str = ""
    language: str | None = None
    keyword_count: int | None = None
    url: str = ""


def read_lessons(candidates: Sequence[Candidate]) -> list[Page]:
    """The pages, in which only what can explain something counts."""
    return [
        Page(one.url, one.title, one.text, one.outline, one.language, partial(_lesson, repeated))
        for one, repeated in zip(candidates, _repeated_lines(candidates), strict=True)
    ]


def uncounted_uses(keyword: str, page: Page) -> str | None:
    """Where the page has the keyword, if that is only in what does not count."""
    wanted = set(stem(subject_words(keyword, page.language), page.language))
    for part in page.stemmed:
        if part.body != part.passage.body and not wanted.isdisjoint(_stems(part.passage.body, page)):
            return SITE_TEXT if _lesson(set(), part.passage) else LIST
    return None


def compilations(explaining: Mapping[int, Passage], candidates: Sequence[Candidate]) -> dict[int, str]:
    """Pages that hold another's passage among much else, as a manual on a single page does."""
    shortest: dict[str, Candidate] = {}
    found = {}
    for number in sorted(explaining, key=lambda n: len(candidates[n].text)):
        source = shortest.setdefault(explaining[number].body, candidates[number])
        if len(candidates[number].text) > _COMPILATION * len(source.text):
            found[number] = COPIED.format(rank=source.rank)
    return found


def other_senses(
    keyword: str, unit: str, explaining: Mapping[int, tuple[Page, Passage]], models: "Models | None"
) -> dict[int, str]:
    """Pages that are far from the unit, and unlike every page that is near it.

    Nearness to a unit's short name is a noisy signal, so it never rules a page out by itself.
    """
    if not (unit and explaining) or count_words(subject_words(keyword)) > _SHORT_TOPIC:
        return {}
    pages, texts = zip(
        *((page, one.in_context(page.title)) for page, one in explaining.values()), strict=True
    )
    if models and (model := models.model) and all(model.knows(page.language) for page in pages):
        vectors = model.embed(texts)
        nearness = model.similarity(vectors, model.embed_query(unit)).tolist()
        alike = [(model.similarity(vectors, vector) >= _SAME_SENSE).tolist() for vector in vectors]
    else:
        stems = list(map(_stems, texts, pages))
        named = [_stems(unit, page) for page in pages]
        nearness = [len(name & own) / max(1, len(name)) / 2 for name, own in zip(named, stems, strict=True)]
        alike = [[len(a & b) >= _SAME_WORDS * min(len(a), len(b)) for b in stems] for a in stems]
    if (nearest := max(nearness)) < _IN_UNIT:
        return {}
    near = [n for n, own in enumerate(nearness) if own > min(_IN_UNIT, nearest / 2, nearest - _SENSE_GAP)]
    far = (number for number, row in zip(explaining, alike, strict=True) if not any(row[n] for n in near))
    return dict.fromkeys(far, OTHER_SENSE.format(unit=unit))


def _lesson(repeated: set[str], passage: Passage) -> str:
    """Its own lines; nothing if it is links, a few words, or many short lines as an index has."""
    lines = [line for line in passage.body.split("\n") if line not in repeated]
    text = "\n".join(lines)
    is_links = 2 * passage.link_share * len(passage.text) >= len(passage.body)
    is_terse = len(lines) >= _LIST_LINES and prose_share(text) < _LEAST_PROSE
    sizes = map(estimate_words, re.split("[\n\t]", text))
    is_scraps = sum(size for size in sizes if size >= _PHRASE_WORDS) < _LEAST_WORDS
    return "" if is_links or is_terse or is_scraps else text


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


def _stems(text: str, page: Page) -> set[str]:
    return set(stem([*{*pair_characters(tokenize(text))} - stop_words(page.language)], page.language))
