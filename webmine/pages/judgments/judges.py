"""Give each judge one name, however the clerks order, shorten, space or mistype it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

_TITLES = re.compile(r"\b(?:hon.?ble|justice|chief|mrs?|ms|dr|smt|shri|sir|lord|lady)\b\.?|\([^()]*\)", re.I)
_RANK = re.compile(r"[ ,]+(?:C\.? ?)?J(?:\.? ?I|J)?\.?$", re.I)
_NUMERAL = re.compile(r"(?<=[ .,])\(?(II|III)\b\)?")  # the second judge of that name
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_GLUED = re.compile(r"(?<=[a-z]{3})(?=[A-Z])")
_LIKE_SOUNDS = (("ee", "i"), ("y", "i"), ("oo", "u"), ("w", "v"), ("h", ""))
_LONGEST_SERVICE = 20  # years
_LONGEST_NAME = 8  # words

Words = tuple[str, ...]


@dataclass
class _Spelling:
    words: Words  # in capitals, the surname last
    numeral: str = ""
    other_order: Words = ()  # "MANOHAR SUJATA V." may also be read with its first word as the surname
    uses: int = 0
    plain_uses: int = 0  # with the surname last, and so with no doubt of the order
    years: set[int] = field(default_factory=set)

    def __str__(self) -> str:
        """As in "B.P. Jeevan Reddy"."""
        name = " ".join(f"{word}." if len(word) == 1 else word.title() for word in self.words)
        return re.sub(r"(?<=\.) (?=\w\.)", "", f"{name} {self.numeral}".strip())


def judges_of(bench: Sequence[str]) -> list[str]:
    """The names of one bench, as far as they can be put in order without other judgments.

    >>> judges_of(["RAMASWAMY, K.", "K.RAMASWAMY", "JEEVAN REDDY, B.P.", "Dr. ARIJIT PASAYAT"])
    ['K. Ramaswamy', 'B.P. Jeevan Reddy', 'Arijit Pasayat']
    """
    return merge_benches([(bench, None)])[0]


def typed_judge(typed: str) -> str:
    """A name as far as a lawyer has typed it, without titles.

    >>> typed_judge("Hon'ble Mr. Justice Hansaria"), typed_judge("Ramaswamy, K., J.")
    ('Hansaria', 'K. Ramaswamy')
    """
    return next(iter(judges_of([_RANK.sub("", typed.strip())])), typed)


def merge_benches(benches: Sequence[tuple[Sequence[str], int | None]]) -> list[list[str]]:
    """For each bench as printed, with the year of its judgment, the merged names of its judges.

    A judge is named by the most used spelling. One that could stand for two judges is merged with neither.
    """
    parsed = {printed: _parse(printed) for bench, _ in benches for printed in bench}
    known = {spelling.words for spelling in parsed.values()}
    spellings: dict[str, _Spelling] = {}
    names: list[list[str]] = []
    for bench, year in benches:
        names.append([])
        for printed in bench:
            for one in _unglued(parsed[printed], known):
                total = spellings.setdefault(str(one), _Spelling(one.words, one.numeral))
                total.other_order = total.other_order or one.other_order
                total.uses += 1
                total.plain_uses += one.plain_uses
                total.years.update([year] if year else [])
                names[-1].append(str(one))
    usual: dict[str, str] = {}
    for group in _groups(spellings.values()):
        best = max(group, key=lambda one: (len(one.words[-1]) > 1, one.plain_uses > 0, one.uses, str(one)))
        numeral = next((one.numeral for one in group if one.numeral), "")
        usual |= dict.fromkeys(map(str, group), str(_Spelling(best.words, numeral)))
    return [list(dict.fromkeys(usual[name] for name in bench)) for bench in names]


def _parse(printed: str) -> _Spelling:
    numeral = _NUMERAL.search(printed)
    surname, comma, given = _TITLES.sub(" ", _NUMERAL.sub("", printed)).partition(",")
    first, second = _words(surname), _words(given)
    if comma and second:
        return _Spelling(second + first, numeral[1] if numeral else "")
    spelling = _Spelling(first, numeral[1] if numeral else "")
    end = max((at + 1 for at, word in enumerate(first) if len(word) > 1), default=len(first))
    if end < len(first):
        spelling.words, spelling.other_order = first[end:] + first[:end], first[1:] + first[:1]
    else:
        spelling.plain_uses = 1
    return spelling


def _words(text: str) -> Words:
    """Capitals without a vowel are initials that lost their stops, as are two before a longer word."""
    words: list[str] = []
    for at, word in enumerate(_WORD.findall(_GLUED.sub(" ", text))[:_LONGEST_NAME]):
        are_initials = len(word) < 4 and (not set(word.upper()) & set("AEIOUY") or (len(word), at) == (2, 0))
        words += word if are_initials and word.isupper() and word not in ("OM", "DE") else [word.upper()]
    return tuple(words)


def _unglued(spelling: _Spelling, known: set[Words]) -> list[_Spelling]:
    """Two names without a comma between them are split, if either is known from elsewhere."""
    words = spelling.words
    for at in range(2, len(words) - 1):
        if spelling.plain_uses and len(words[at - 1]) > 1 and (words[:at] in known or words[at:] in known):
            return [_Spelling(half, plain_uses=1) for half in (words[:at], words[at:])]
    return [spelling] if words else []


def _groups(spellings: Iterable[_Spelling]) -> list[list[_Spelling]]:
    """The fullest spellings found the groups, so that initials come when all their candidates are known."""
    groups: list[list[_Spelling]] = []
    by_letters: dict[str, list[int]] = defaultdict(list)  # spares comparing all names with all
    for one in sorted(
        spellings,
        key=lambda one: (-sum(len(word) > 1 for word in one.words), -len(one.words), -one.uses, str(one)),
    ):
        keys = {_sound(word)[:3] for word in one.words if len(word) > 1} | {_sound(one.words[-1])[-3:]}
        near = Counter(number for key in keys for number in by_letters[key])
        fitting = [number for number in near if _fits(one, groups[number])]
        if len(fitting) != 1:
            fitting = [len(groups)]
            groups.append([])
        groups[fitting[0]].append(one)
        for key in keys:
            by_letters[key].append(fitting[0])
    return groups


def _fits(one: _Spelling, group: list[_Spelling]) -> bool:
    years = one.years.union(*(other.years for other in group))
    if one.years and years != one.years and max(years) - min(years) > _LONGEST_SERVICE:
        return False
    return any(
        _is_same_name(mine, theirs) or _is_cut_short(mine, theirs)
        for other in group
        for mine in filter(None, (one.words, one.other_order))
        for theirs in filter(None, (other.words, other.other_order))
    )


def _is_same_name(first: Words, second: Words) -> bool:
    if "".join(first) == "".join(second):
        return True
    for a, b in ((first, second), (_last_two_as_one(first), second), (first, _last_two_as_one(second))):
        if not (len(a) == len(b) > 1 and all(map(_is_same_given_name, a[:-1], b[:-1]))):
            continue
        # Two initials or a whole first name make a slip in the surname likelier than another judge.
        if _are_alike(a[-1], b[-1], 5 if len(a) > 2 or min(len(a[0]), len(b[0])) > 1 else 9):
            return True
    return False


def _is_cut_short(short: Words, full: Words) -> bool:
    """Whether it is the surname alone, or the first name and an initial (which is parsed as first)."""
    if len(short) == 1:
        return short[0] == full[-1]
    return len(short) == 2 < len(full) and len(short[0]) == 1 < len(short[1]) and short[::-1] == full[:2]


def _last_two_as_one(words: Words) -> Words:
    """Some surnames are written both ways, as "Subba Rao" and "Subbarao"."""
    return (*words[:-2], "".join(words[-2:])) if len(words) > 2 and len(words[-2]) > 1 else words


def _is_same_given_name(first: str, second: str) -> bool:
    return first[0] == second[0] and (len(first) == 1 or len(second) == 1 or _are_alike(first, second, 5))


def _are_alike(first: str, second: str, least_for_a_slip: int) -> bool:
    """Whether they sound the same, or are long enough and differ by one letter or one swap of two."""
    first, second = sorted((_sound(first), _sound(second)), key=len)
    if len(first) < least_for_a_slip or len(second) - len(first) > 1:
        return first == second
    at = next((n for n, letter in enumerate(first) if letter != second[n]), len(first))
    a, b = first[at:], second[at:]
    return a == b[1:] or a[1:] == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _sound(word: str) -> str:
    word = word.lower()
    for letters, sound in _LIKE_SOUNDS:
        word = word[0] + word[1:].replace(letters, sound)
    return re.sub(r"(.)\1", r"\1", word)
