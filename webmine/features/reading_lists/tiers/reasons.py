"""Why a page got its tier, in words that a teacher can check against the page."""

from webmine.features.reading_lists.tiers.evidence import Candidate, WordEvidence
from webmine.text.passages import Passage

EXPLAINS = "Explains it"
OUTDONE = "On the subject, but other results fit better"
TOUCHES = "Only touches on it"
ELSEWHERE = "No passage is about it"
STUFFED = "Shows keyword stuffing"
LIST = "Has it only in an index or a list of links"
SITE_TEXT = "Has it only in text that the site repeats on other pages"
STRANGER = "Has almost nothing in common with the other results"
COPIED = "Has the same passage as result {rank}, which is a shorter page"
OTHER_SENSE = "Seems to mean something else by it than the unit “{unit}” does"

_LONGEST_HEADING = 60  # characters


def explain(remark: str, page: Candidate, evidence: WordEvidence, passage: Passage | None) -> str:
    """The remark, the heading that it is true under, and how the page uses the keyword's words."""
    if remark in (EXPLAINS, TOUCHES) and passage and passage.headings:
        heading = passage.headings[-1]
        if len(heading) <= _LONGEST_HEADING:
            remark += f" under “{heading}”"
    return f"{remark}; {_use_of_words(page, evidence)}."


def _use_of_words(page: Candidate, evidence: WordEvidence) -> str:
    """Counts whole words in the text, as the column keyword_count does."""
    if page.keyword_count == 1:
        return "uses a word of the keyword once"
    if page.keyword_count:
        return f"uses the keyword's words {page.keyword_count:,} times"
    if page.keyword_count is None:
        return f"ranked {page.rank}"
    if evidence.other_forms:
        return f"does not mention the keyword as typed, but has “{evidence.other_forms[0]}”"
    return "does not mention the keyword in its text"
