"""The numbers of a judgment's own paragraphs, told from those of lists, notes and quotations."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webmine.pages.judgments.voices import Sentence

_NUMBER = re.compile(r"""(\d{1,3}) ?[.)]\s*(?=[A-Z"“‘'’(])""")
_BYLINE = re.compile(r"\b(?:C?JI?|JJ)\b\W*$|ORDER|JUDGE?MENT|O R D E R|J U D G")  # what opens an opinion
_MOST_LOST = 3  # numbers in a row, which a page's foot or a slip of the typist may hide
_LAST_WORDS = 300  # after the last number of a run, more than these may be unnumbered paragraphs
_MOST_WORDS = 2500  # of a paragraph with all that it quotes


class _Run(NamedTuple):
    """Rising numbers, as a linked list from the last."""

    score: float
    start: int  # the index of the sentence
    number: int
    before: "_Run | None"


def paragraph_numbers(sentences: Sequence[Sentence]) -> list[str]:
    """The printed number of the paragraph of each sentence; empty where there is none, or it is unsure."""
    numbers = [""] * len(sentences)
    run, end, following = _best_run(sentences), len(sentences), 0
    while run:
        words = 0
        for index in range(run.start, end):
            sentence = sentences[index]
            # Where a number is lost, it is not known at which paragraph.
            most = _LAST_WORDS if following <= run.number else _MOST_WORDS * (following == run.number + 1)
            if sentence.opens_paragraph and words > most:
                break
            numbers[index], words = str(run.number), words + sentence.words
        end, following, run = run.start, run.number, run.before
    # A few numbered lines in an unnumbered judgment are a list.
    return numbers if 2 * sum(map(bool, numbers)) > len(numbers) else [""] * len(numbers)


def _best_run(sentences: Sequence[Sentence]) -> _Run | None:
    """The longest run with the fewest leaps over other numbers. A further opinion may begin again at 1."""
    ending_in: dict[int, _Run] = {}
    best, previous = None, -1
    for index, sentence in enumerate(sentences):
        if not (found := _NUMBER.match(sentence.text)):
            continue
        number = int(found[1])
        options: list[tuple[float, _Run | None]] = []
        for lost in range(_MOST_LOST + 1):
            if run := ending_in.get(number - 1 - lost):
                options.append((run.score - 0.4 * lost - 0.3 * (run.start != previous), run))
        before = sentences[max(index - 1, 0)]
        if number == 1 and _BYLINE.search(before.text):
            options.append((best.score if best else 0, best))
        elif number <= _MOST_LOST and not before.introduces:
            options.append((0, None))
        if options:
            score, earlier = max(options, key=lambda option: option[0])
            run = _Run(score + (0.1 if sentence.is_quoted else 1), index, number, earlier)
            if number not in ending_in or run.score > ending_in[number].score:
                ending_in[number] = run
            best = run if not best or run.score > best.score else best
        previous = index
    return best if best and best.before else None
