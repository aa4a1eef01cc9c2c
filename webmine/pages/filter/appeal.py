"""How well a whole page suits a profile, for ranking."""

from typing import NamedTuple

from webmine.pages.filter.profile import Profile, Weight
from webmine.pages.filter.verdicts import judge_paragraphs

_WORTH_OF_A_TERM = 1.5
_TERMS_COUNTED = 4  # or else the longest page would win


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
