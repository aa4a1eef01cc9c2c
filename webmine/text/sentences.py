"""Where sentences end, for passages, quotations, differences and citations alike."""

from itertools import pairwise

import regex

_ABBREVIATIONS = """
    anr art arts assn bros cf commr corp corpn dept dist distt dr etc fig govt inc ltd mohd mr mrs nos
    ors para prof pvt sec shri smt sri supl supp viz vol vs
"""
# A full stop ends nothing after an initial, "Rs", a word without vowels such as "Mfg", or an item's number.
_SHORTENED = (
    r"\b(?:\p{L}|\p{Lu}\p{Ll}|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{2,3}"
    rf"|(?i:{'|'.join(_ABBREVIATIONS.split())}))|\p{{Lu}}\.|^\d{{1,3}}"
)
SENTENCE_END = regex.compile(
    rf"""[.!?](?<!(?:{_SHORTENED})\.)["'”’)\]]?\s++(?![\p{{Ll}}\d])|[。！？।][」』”’）]?\s*|\n\n"""
)


def sentences(text: str) -> list[str]:
    """The sentences of a text, which together hold all of it but the spaces between them.

    >>> sentences("Dr. Rao paid Rs. 5, i.e. too much. Why? 不知道。好。")
    ['Dr. Rao paid Rs. 5, i.e. too much.', 'Why?', '不知道。', '好。']
    """
    ends = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    return [sentence for start, end in pairwise(ends) if (sentence := text[start:end].strip())]
