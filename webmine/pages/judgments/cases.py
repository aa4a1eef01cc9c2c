"""Work out which citations mean one case, and which stored judgment that is."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from webmine.pages.judgments.judgment import COURTS

_YEARS_TO_REPORT = (0, 1)
_IGNORED_WORDS = {
    "and", "anr", "another", "co", "company", "dead", "dr", "etc", "limited", "lrs", "ltd", "messrs", "of",
    "ors", "other", "others", "private", "pvt", "shri", "smt", "sri", "the",
}  # fmt: skip

Parties = tuple[str, ...]


class Judgment(NamedTuple):
    id: int
    published: date | None
    fields: Mapping[str, Any]
    citations: list[str]  # its own


class Case(NamedTuple):
    main_citation: str  # the most used of its citations
    judgment: int | None


def identify_cases(judgments: Sequence[Judgment], cited: Sequence[tuple[str, str, str]]) -> dict[str, Case]:
    """The case of each citation. An entry of `cited` is a citation, its first parallel one, and a name.

    A judgment is found by a citation of its own, or by one that a text gives together with that. Many state
    none, and are found by both parties' names and the year. Of judgments with one citation, the first counts.
    """
    owners = {citation: one.id for one in reversed(judgments) for citation in one.citations}
    uses = Counter(citation for citation, _, _ in cited)
    by_name = _found_by_name(judgments, cited)
    cases: dict[str, Case] = {}
    for group in _parallel_groups(cited):
        found = {owners[citation] for citation in group if citation in owners}
        found = found or {by_name[citation] for citation in group if citation in by_name}
        shared = found.pop() if len(found) == 1 else None  # a misprint can join two cases
        main = min(group, key=lambda citation: (-uses[citation], citation))
        cases |= {citation: Case(main, owners.get(citation, shared)) for citation in group}
    return cases


def _parallel_groups(cited: Sequence[tuple[str, str, str]]) -> list[set[str]]:
    groups: dict[str, set[str]] = {}
    for citation, parallel, _ in cited:
        pair = (groups.setdefault(one, {one}) for one in (citation, parallel))
        smaller, larger = sorted(pair, key=len)
        if smaller is not larger:
            larger |= smaller
            groups |= dict.fromkeys(smaller, larger)
    return list({id(group): group for group in groups.values()}.values())


def _found_by_name(judgments: Sequence[Judgment], cited: Sequence[tuple[str, str, str]]) -> dict[str, int]:
    """Only where one judgment fits, and its own citations do not put it elsewhere in the same series."""
    candidates: dict[tuple[Parties, int], list[Judgment]] = defaultdict(list)
    for one in judgments:
        parties = _parties([str(one.fields.get(role, "")) for role in ("petitioner", "respondent")])
        if one.published and all(parties):
            for delay in _YEARS_TO_REPORT:
                candidates[parties, one.published.year + delay].append(one)
    found = {}
    for citation, _, name in cited:
        year = name and next(filter(None, (court.year_reported(citation) for court in COURTS)), None)
        fitting = candidates.get((_parties(name.split(" v. ")), year), []) if year else []
        is_one = len({one.published for one in fitting}) == 1  # copies have one date
        if is_one and _series(citation) not in map(_series, fitting[0].citations):
            found[citation] = fitting[0].id
    return found


def _parties(names: Sequence[str]) -> Parties:
    """Each name as its letters, without the words that texts add or drop at will."""
    words = (re.findall(r"[^\W_]+", name.lower().replace("m/s", "")) for name in names)
    return tuple("".join(word for word in party if word not in _IGNORED_WORDS) for party in words)


def _series(citation: str) -> str:
    return re.sub(r"Supp|[^A-Za-z]", "", citation)
