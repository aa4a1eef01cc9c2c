"""Find the names of cases in a text, "A v. B", and tell when two spellings are one name."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from webmine.text.sentences import SENTENCE_END

_REACH = 200  # characters on each side of the "v."
_ALIKE = 85  # percent
# A capital "V." is more often an initial.
_VERSUS = re.compile(r"\s\.?(?:(?i:vs|versus|v/s)[.,]?|v[.,]?|(?P<capital>V[.,]?))\s")
_OTHERS = r"(?i:others?|another|ors|anr|etc)\b"
_WORD = (
    r"(?:[A-Z][A-Za-z.'’/&-]*+|\((?![Ss]upra)[A-Za-z][A-Za-z.& ]{0,30}\)"
    rf"|{_OTHERS}\.?|(?:of|and|the|for|by)\b|[&@])"
)
_FIRST_PARTY = re.compile(rf"(?<![\w.])(?:{_WORD},? ?){{1,14}}$(?<=\S)")
_SECOND_PARTY = re.compile(rf"{_WORD}(?:,? ?{_WORD}){{0,15}}")
_LEAD_IN = re.compile(
    r"^(?:.*\b(?:Court|Bench|cases?|J\.|[Dd]ecisions?|[Jj]udgments?),? (?:of |in )?(?=.*[A-Z]\w)"
    r"|(?:\(?(?:In|See|Also|Vide|Similarly|Again|Thus|However|of|and|the|for|by|&)\b\W*)+)+"
)
_TRAILING = re.compile(r"(?:[ ,&-]|\b(?:of|and|the|for|by)\b)+$")
_NEXT_CASE = re.compile(rf"(?:,| and)(?: and)? (?!{_OTHERS})")
_CASE_NUMBER = re.compile(r"[ ,(]+(?:C\. ?A\.|W\. ?P\.|(?:Civil|Criminal) Appeal|Writ Petition|SLP)")
_MARK = re.compile(r"\.?,? ?\((\d\d?)\)|\.? ?(\d\d?)\b(?![.,-]\d|\.[A-Z])")
_CAPTION = re.compile(r"\b(?:Appellant|Petitioner|Respondent)|\bJ ?U ?D ?G ?E? ?M")
_IGNORED_WORDS = {
    "and", "anr", "another", "by", "co", "company", "dead", "dr", "etc", "limited", "lrs", "ltd", "messrs",
    "of", "ors", "other", "others", "private", "pvt", "shri", "smt", "sri", "the",
}  # fmt: skip

Parties = tuple[str, ...]


class CaseName(NamedTuple):
    name: str
    start: int
    end: int
    mark: str  # the number of its footnote, as in "A v. B3"
    is_in_prose: bool  # and so surely a cited case: not a caption, a running header or a name with an initial


class KnownNames:
    """The cases that one judgment has named so far. It may shorten or misspell a name the next time."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_letters: dict[str, list[list[str]]] = defaultdict(list)  # spares comparing all with all
        for name in names:
            self.add(name)

    def add(self, name: str) -> bool:
        """Whether it is new."""
        parties = [
            " ".join(word for word in _words(party) if len(word) > 1) for party in name.split(" v. ", 1)
        ]
        keys = {word[:4] for word in parties[0].split()}
        is_new = not any(
            all(fuzz.token_set_ratio(*pair) >= _ALIKE for pair in zip(parties, other, strict=False))
            for key in keys
            for other in self._by_letters[key][-100:]
        )
        for key in keys if is_new else ():
            self._by_letters[key].append(parties)
        return is_new


def find_case_names(text: str, citations: Sequence[int]) -> Iterator[CaseName]:
    """In the order of the text. `citations` are the places where those begin, and so a name ends."""
    reached = 0
    line = text.replace("\n", " ")
    for versus in _VERSUS.finditer(line):
        following = citations[(at := bisect_left(citations, versus.end())) : at + 1]
        start, end = max(reached, versus.start() - _REACH), min([versus.end() + _REACH, *following])
        before = SENTENCE_END.split(line[start : versus.start()].rstrip())[-1]
        first, second = _FIRST_PARTY.search(before), _second_party(line, versus.end(), end)
        if not first or not second or not (petitioner := _LEAD_IN.sub("", first[0]).strip(" ,")):
            continue
        end = versus.end() + len(second)
        is_cited = bool(following) and following[0] - end < 5
        if versus["capital"] and (
            not is_cited or _VERSUS.search(second) or _VERSUS.search(line, end - 1, end + 6)
        ):
            continue
        name, mark = " ".join(f"{petitioner} v. {second}".split()), _MARK.match(line, end)
        is_in_prose = not (petitioner.isupper() or second.isupper() or _CAPTION.search(name))
        number = mark[1] or mark[2] if mark and not is_cited else ""
        yield CaseName(name, versus.start() - len(petitioner), end, number, is_in_prose)
        reached = end


def title_of(fields: Mapping[str, Any]) -> str:
    return " v. ".join(str(fields.get(role, "")) for role in ("petitioner", "respondent"))


def parties_of(name: str) -> Parties:
    """Each party as its letters, without the words that texts add or drop at will."""
    return tuple("".join(_words(party)) for party in name.split(" v. ", 1))


def _second_party(line: str, start: int, end: int) -> str:
    if not (found := _SECOND_PARTY.match(line, start, end)):
        return ""
    party = found[0]
    if stop := _CASE_NUMBER.search(party) or SENTENCE_END.search(party.replace(". &", "  &")):
        party = party[: stop.start()]
    elif _VERSUS.match(line, found.end()):  # it has run on into the next case's name
        party = party[: max((gap.start() for gap in _NEXT_CASE.finditer(party)), default=len(party))]
    party = _TRAILING.sub("", party)
    is_full_stop = SENTENCE_END.search(f"{party} A")
    return party.removesuffix(".") if is_full_stop else party.rstrip("'’")


def _words(party: str) -> list[str]:
    words = re.findall(r"[^\W_]+", party.lower().replace("m/s", ""))
    return [word for word in words if word not in _IGNORED_WORDS]
