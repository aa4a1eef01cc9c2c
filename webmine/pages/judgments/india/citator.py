"""Read CITATOR INFO, the archive's list of how later cases treated a judgment."""

import re

_TREATMENTS = {
    "AFR": "affirmed",
    "APL": "applied",
    "APR": "approved",
    "C": "considered",
    "D": "distinguished",
    "E": "explained",
    "F": "followed",
    "NF": "not followed",
    "O": "overruled",
    "OVERRULED": "overruled",
    "R": "relied on",
    "RF": "referred to",
}
# "E&D 1959 SC 82 (8,11)": the treatment, the later case in the All India Reporter, and its paragraphs.
_ENTRY = re.compile(
    r"\b(?P<codes>[A-Z]{1,12}(?: ?[&,/] ?[A-Z]{1,12}){0,3})\s+(?P<year>\d{4})\s+SC\s*(?P<page>\d+)"
    r"(?:\s*\((?P<at>[^()]*)\))?"
)


def citator_fields(printed: str) -> dict[str, list[str]]:
    """`citator` has every entry in words, and `overruled_by` the citations of those that overrule.

    >>> citator_fields("E&D 1959 SC 82 (8,11)")["citator"]
    ['Explained and distinguished in AIR 1959 SC 82, para 8, 11']
    """
    entries, overruling = [], []
    for entry in _ENTRY.finditer(printed):
        treatments = [_TREATMENTS.get(code, f"marked {code}") for code in re.findall(r"\w+", entry["codes"])]
        words, citation = " and ".join(treatments), f"AIR {entry['year']} SC {entry['page']}"
        paragraphs = ", ".join(filter(None, (" ".join(at.split()) for at in (entry["at"] or "").split(","))))
        entries.append(
            f"{words[0].upper()}{words[1:]} in {citation}" + f", para {paragraphs}" * bool(paragraphs)
        )
        overruling += [citation] * ("overruled" in treatments)
    return {"citator": entries, "overruled_by": list(dict.fromkeys(overruling))}
