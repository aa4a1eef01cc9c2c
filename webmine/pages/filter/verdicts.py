"""Which segments or paragraphs a profile shows, and how well a whole page suits it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, TypeVar

import regex

from webmine.pages.filter.profile import Profile, Weight, Weights

# Up to this many characters are a box, which goes as a whole. More are judged by paragraph.
BOX_CHARACTERS = 600
_PARTS_THAT_CONDEMN = 3
_NEW_STATEMENT = regex.compile(r"(?<=\n)(?![ \t]*\p{Ll})")  # not a line that goes on with a sentence

Part = TypeVar("Part")
_WORTH_OF_A_TERM = 1.5
_TERMS_COUNTED = 4  # or else the longest page would win


@dataclass(slots=True)
class SegmentVerdict:
    text: str
    weights: Weights
    is_shown: bool
    hidden_links: list[int] = field(default_factory=list)  # as elements of the page's Dom

    @property
    def decision(self) -> str:
        return "blocked" if not self.is_shown else "links hidden" if self.hidden_links else "shown"


def judge_in_parts(
    whole: Part,
    judge: Callable[[Part], SegmentVerdict],
    cut: Callable[[Part], Sequence[Part]],
    join: Callable[[list[Part]], Part],
) -> list[tuple[Part, SegmentVerdict]]:
    """Parts with an unliked term become segments of their own, so that one word does not cost an article.

    A segment that is mostly made of such parts is about that subject, and is blocked whole.
    """
    verdict = judge(whole)
    if not verdict.weights.unliked or len(parts := cut(whole)) < 2:
        return [(whole, verdict)]
    judged: list[tuple[Part, SegmentVerdict]] = []
    alone = ((part, judge(part)) for part in parts)
    for has_unliked, run in groupby(alone, lambda pair: bool(pair[1].weights.unliked)):
        if has_unliked:
            judged += run
        else:
            joined = join([part for part, _ in run])
            judged.append((joined, judge(joined)))
    lost = [len(each.text) for _, each in judged if each.weights.unliked and not each.is_shown]
    is_about_it = len(lost) >= _PARTS_THAT_CONDEMN and 2 * sum(lost) > len(verdict.text)
    return [(whole, verdict)] if is_about_it and not verdict.is_shown else judged


def judge_paragraphs(paragraphs: Sequence[str], profile: Profile) -> list[SegmentVerdict]:
    def judge(text: str) -> SegmentVerdict:
        weights = Weights(profile.weigh(profile.terms.found_in(text)))
        return SegmentVerdict(text.strip("\n"), weights, profile.shows(weights))

    def cut(text: str) -> list[str]:
        is_box = len(text) <= BOX_CHARACTERS and len(paragraphs) > 1
        return [text] if is_box else list(filter(None, _NEW_STATEMENT.split(text)))

    return [verdict for text in paragraphs for _, verdict in judge_in_parts(text, judge, cut, "".join)]


class Appeal(NamedTuple):
    shown: float  # the share of its text that the profile shows
    weight: Weight

    @property
    def factor(self) -> float:
        return self.shown * _WORTH_OF_A_TERM ** max(min(self.weight.value, _TERMS_COUNTED), -_TERMS_COUNTED)

    @property
    def reason(self) -> str:
        """It names no unliked term."""
        liked = ", ".join(self.weight.liked[:_TERMS_COUNTED])
        sentences = [
            f"Has what you like: {liked}." if liked else "",
            f"The profile blocks {max(1 - self.shown, 0.01):.0%} of its text." if self.shown < 1 else "",
        ]
        return " ".join(filter(None, sentences))


def appeal_of(title: str, text: str, profile: Profile) -> Appeal:
    verdicts = judge_paragraphs(list(filter(None, text.split("\n"))), profile)
    shown = sum(len(verdict.text) for verdict in verdicts if verdict.is_shown)
    found = profile.terms.found_in(title).union(*(v.weights.liked + v.weights.unliked for v in verdicts))
    return Appeal(shown / max(sum(len(verdict.text) for verdict in verdicts), 1), profile.weigh(found))
