"""How likely a passage of a judgment is to state what the court held, whatever was asked.

The issue, the arguments and the view under appeal repeat a question's words best, so words alone find those.
"""

import re

from webmine.text.blocks import Speaker
from webmine.text.passages import Passage

# All in the log-odds of the grader's merit.
_NOT_THE_COURTS = -3.0
_CONCLUDING, _ONLY_ASKING, _NEITHER = 0.3, -2.0, -1.0
_FOR_COMING_LAST = 2.5
_USUAL_PLACE = 0.8  # of a holding, as a share of the judgment

_CONCLUDES = re.compile(
    r"\b(?:HELD|^Held|[Ww]e,? (?:\w+, )?(?:hold|are|agree|think|find|do not|cannot)|[Ii]n our|must|should"
    r"|ought|erroneous|in error|well.settled|[Ii]t follows|it is (?:clear|obvious)|cannot|could not be"
    r"|(?:[Tt]herefore|[Tt]hus|Hence)(?!:|,? (?:\w+ed|held|(?:this|these|the) \w* ?appeals?)\b))\b"
)
_ASKS = re.compile(r"\b(?:question|issue|controversy)s?\b.{0,150}\b[Ww]hether\b|\?", re.S)


def standing(passage: Passage, count: int) -> float:
    """Of one of `count` passages. It is 0 on any other page, and about 0 for the usual holding."""
    if passage.speaker is None:
        return 0
    if passage.speaker in (Speaker.COUNSEL, Speaker.LOWER_COURT, Speaker.QUOTATION):
        return _NOT_THE_COURTS
    asked = max((found.end() for found in _ASKS.finditer(passage.text)), default=0)
    concludes = _CONCLUDES.search(passage.text, asked)
    if concludes and passage.speaker == Speaker.HEADNOTE:
        return _CONCLUDING
    earliness = max(_USUAL_PLACE - passage.position / count, 0)
    return (_CONCLUDING if concludes else _ONLY_ASKING if asked else _NEITHER) - _FOR_COMING_LAST * earliness
