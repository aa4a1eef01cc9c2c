"""Work out which citations mean one case, which stored judgment that is, and which are copies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeVar

from webmine.pages.judgments.case_names import Parties, parties_of, title_of
from webmine.pages.judgments.citations import may_be_parallel, series_of
from webmine.pages.judgments.judgment import COURTS
from webmine.text.fingerprint import near_duplicates, resemblance

T = TypeVar("T")
_YEARS_TO_REPORT = (0, 1)
_NAME_LETTERS = 12  # the archive cuts long names, and OCR garbles some letter of most
_SHORTEST_OWN_TEXT = 500  # words; shorter orders of one day are often made from one form
_LEAST_RESEMBLANCE = 0.3  # of a scanned law report, with its headnote, to the judgment


class Judgment(NamedTuple):
    id: int
    published: date | None
    fields: Mapping[str, Any]
    citations: list[str]  # its own
    digest: str = ""
    signature: bytes = b""
    word_count: int = 0


class Case(NamedTuple):
    main_citation: str  # the most used of its citations; its name, if it has none
    judgment: int | None


def identify_cases(judgments: Sequence[Judgment], cited: Sequence[tuple[str, str, str]]) -> dict[str, Case]:
    """The case of each citation and bare name. `cited` has a citation, its first parallel one, and a name.

    A judgment is found by a citation of its own, or by one that a text gives together with that. Many state
    none, and are found by both parties' names and the year. Of judgments with one citation, the first counts.
    """
    owners = {citation: one.id for one in reversed(judgments) for citation in one.citations}
    uses = Counter(citation for citation, _, _ in cited if citation)
    by_name = dict(_found_by_name(judgments, cited))
    cases: dict[str, Case] = {}
    for group in _groups(_parallels(cited)):
        found = {owners[citation] for citation in group if citation in owners}
        found = found or {by_name[citation] for citation in group if citation in by_name}
        shared = found.pop() if len(found) == 1 else None  # a misprint can join two cases
        main = min(group, key=lambda citation: (-uses[citation], citation))
        cases |= {citation: Case(main, owners.get(citation, shared)) for citation in group}
    return cases


def same_judgments(judgments: Sequence[Judgment]) -> list[set[int]]:
    """The files of each judgment that has several: one text under many numbers, or a text and its report."""
    pairs = []
    for copy, original in near_duplicates([one.signature for one in judgments]).items():
        one, other = judgments[copy], judgments[original]
        if one.published == other.published and (
            one.digest == other.digest or one.word_count >= _SHORTEST_OWN_TEXT
        ):
            pairs.append((one.id, other.id))
    first: dict[tuple[date, Parties], Judgment] = {}
    for one in judgments:
        parties = tuple(party[:_NAME_LETTERS] for party in parties_of(title_of(one.fields)))
        other = first.setdefault((one.published, parties), one) if one.published and any(parties) else one
        if other is not one and (
            {*one.citations} & {*other.citations}
            or resemblance(one.signature, other.signature) >= _LEAST_RESEMBLANCE
        ):
            pairs.append((one.id, other.id))
    return _groups(pairs)


def _parallels(cited: Sequence[tuple[str, str, str]]) -> Iterator[tuple[str, str]]:
    """Those that a text gives together, and those given for the same parties if all can be one case."""
    named: dict[Parties, set[str]] = defaultdict(set)
    bare: dict[Parties, set[str]] = defaultdict(set)
    for citation, parallel, name in cited:
        yield citation or name, parallel
        if name:
            (named if citation else bare)[parties_of(name)].add(citation or name)
    for parties in named.keys() | bare.keys():
        is_one = all(may_be_parallel(*pair) for pair in combinations(named[parties], 2))
        yield from pairwise([*(named[parties] if is_one else ()), *bare[parties]])


def _groups(pairs: Iterable[tuple[T, T]]) -> list[set[T]]:
    groups: dict[T, set[T]] = {}
    for pair in pairs:
        smaller, larger = sorted((groups.setdefault(one, {one}) for one in pair), key=len)
        if smaller is not larger:
            larger |= smaller
            groups |= dict.fromkeys(smaller, larger)
    return list({id(group): group for group in groups.values()}.values())


def _found_by_name(
    judgments: Sequence[Judgment], cited: Sequence[tuple[str, str, str]]
) -> Iterator[tuple[str, int]]:
    """Only where one judgment fits, and its own citations do not put it elsewhere in the same series."""
    candidates: dict[tuple[Parties, int | None], list[Judgment]] = defaultdict(list)
    for one in judgments:
        if one.published and all(parties := parties_of(title_of(one.fields))):
            for year in (None, *(one.published.year + delay for delay in _YEARS_TO_REPORT)):
                candidates[parties, year].append(one)
    reported = {parties_of(name) for citation, _, name in cited if citation and name}
    for citation, _, name in (one for one in cited if one[2]):
        year = next(filter(None, (court.year_reported(citation) for court in COURTS)), None)
        parties = parties_of(name)
        # A bare name goes with the citation that another text gives for it.
        fitting = candidates.get((parties, year), []) if year or not (citation or parties in reported) else []
        is_one = len({one.published for one in fitting}) == 1  # copies have one date
        if is_one and series_of(citation) not in map(series_of, fitting[0].citations):
            yield citation or name, fitting[0].id
