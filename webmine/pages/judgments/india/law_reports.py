"""Find the citations that Indian judgments use, and spell each one way."""

import re
from collections.abc import Iterator
from itertools import pairwise

from webmine.pages.judgments.court import CitationMention

# The usual spelling of each series. A year in square brackets is the custom of some; others number their
# volumes straight through, so that the year adds nothing, and is often left out.
_BY_YEAR = (
    "SCC, SCALE, JT, LLJ, Cri LJ, ELT, ATC, MLJ, SLR, LLN, Lab IC, FCR, SCJ, ACJ, ALT, KLT, FLR, Comp Cas"
)
_SQUARE = "SCR, All ER, AC, WLR, KB, QB, Ch"
_BY_VOLUME = "ITR, STC, US, IA, CLR, CWN, Bom LR, L Ed, L Ed 2d, App Cas, QBD, Ch D, TC, FJR"
_OTHER_SPELLINGS = {
    "CRLJ": "Cri LJ",
    "CRLLJ": "Cri LJ",
    "AER": "All ER",
    "ALLENGLR": "All ER",
    "LIC": "Lab IC",
}
_SUBSERIES = {"L&S": "L&S", "CRI": "Cri", "CRL": "Cri", "CR": "Cri", "TAX": "Tax", "CIV": "Civ"}
# The courts of the All India Reporter, with the beginnings of their other spellings.
_AIR_COURTS = {
    "SC": "SUPREME", "SCW": "", "PC": "PRIVY", "FC": "FEDERAL", "All": "ALL", "AP": "ANDH", "Bom": "BOM",
    "Cal": "CAL", "Del": "DEL", "Guj": "GUJ", "Kant": "KAR", "Ker": "KER", "Lah": "LAH", "Mad": "MAD",
    "MP": "MADHYA", "Mys": "MYS", "Nag": "NAG", "Ori": "ORI", "Pat": "PAT", "Punj": "PUN", "Raj": "RAJ",
    "Sind": "",
}  # fmt: skip
_YEARS_OF_ONE_VOLUME = {
    "SCR": {*range(1950, 1955), *range(1956, 1960)},
    "Supp SCC": {*range(1970, 1989), 1990},
}
_ROMAN = {"I": 1, "l": 1, "V": 5, "X": 10, "L": 50}
_RENAMED_IN_1891 = {"Ch D": "Ch", "QBD": "QB", "App Cas": "AC"}
_NOT_SERIES = ("AND", "OF", "NO", "ACT", "RS", "IN", "TO", "PG", "LR")


def _key(spelling: str) -> str:
    return re.sub(r"[^A-Z&2]", "", spelling.upper())


def _spelled(name: str) -> str:
    """A pattern for an abbreviation with or without stops and spaces."""
    return "".join(rf"{part}\.{{0,2}}\s?" for part in re.findall("[A-Z2][a-z]*", name))


_SERIES = {_key(name): name for name in f"{_BY_YEAR}, {_SQUARE}, {_BY_VOLUME}".split(", ")} | _OTHER_SPELLINGS
_KNOWN = "|".join(
    map(
        _spelled,
        [
            *sorted(set(_SERIES.values()), key=len, reverse=True),
            "Cr LJ",
            "Crl LJ",
            "Scale",
            "ALL ER",
            "Supreme Court Cases",
        ],
    )
)
_KNOWN_BY_VOLUME = "|".join(map(_spelled, reversed(_BY_VOLUME.split(", "))))
_YEAR = r"(?P<year>(?:[1Il] ?[89]|20)\d\d)"
# The archive's OCR often took a square bracket for a 1: "119621 Supp. 1 S.C.R. 933".
_OPEN = r"(?:[(\[{]\s?|1(?=19\d\d[1\]]))?"
_CLOSE = r"(?:\s?[)\]}]|(?<=[\[1]19\d\d)1(?=\s))?"
_GAP = r"[-.,]?\s{0,2}"
_NUMBER = r"(?:\d{1,3}|(?:[IVXL]{1,7}|l)(?![A-Za-z]|\. ?[A-Z]\.[A-Z]\.?\s?\d))"
_SUPP = r"\(?(?i:Supp?(?:lement|le?|t)?)\.?\)?"
_PAGE = r"(?:(?:at\s)?(?:pp?|page)\.?\s?)?(?P<page>\d{1,5})(?![\d/]|\.\d{1,2}\.\d)"
_COURT = (
    r"(?P<court>(?:[A-Z]\.?\s?&?\s?){2,3}|Supreme\sCourt|Privy\sCouncil|[A-Z][A-Za-z]{2,9}(?:\sPra[a-z]*)?"
    r"|allahabad|bombay|calcutta|delhi|madras|patna|sind)"
)
_AIR = _spelled("AIR")
_SHAPES = [
    re.compile(rf"(?<![A-Za-z0-9]){shape}{_PAGE}")
    for shape in (
        # AIR 1973 SC 2226, and 1973 AIR 2226 in a header
        rf"(?P<series>{_AIR}){_GAP}{_OPEN}{_YEAR}{_CLOSE}{_GAP}(?:\(\d\d\)\s?)?\(?{_COURT}\)?{_GAP}",
        rf"{_OPEN}{_YEAR}{_CLOSE}{_GAP}(?P<series>{_AIR}){_GAP}(?:\(?{_COURT}\)?{_GAP})?",
        # JT 1995 (3) SC 684, and ILR 1949 Bom 12
        rf"(?P<series>{_spelled('JT')}){_GAP}{_OPEN}{_YEAR}{_CLOSE}{_GAP}(?P<supp>{_SUPP})?{_GAP}"
        rf"\(?\s?(?P<volume>{_NUMBER})\b\s?\)?{_GAP}(?:{_spelled('SC')})?{_GAP}",
        rf"(?P<series>{_spelled('ILR')}){_GAP}(?:{_OPEN}{_YEAR}{_CLOSE}{_GAP})?"
        rf"(?:\(?(?P<volume>{_NUMBER})\)?{_GAP})?{_COURT}{_GAP}",
        # Neutral citations and those of SCC OnLine: 2023 INSC 123, 2023:DHC:456, [2019] UKSC 41
        rf"{_OPEN}{_YEAR}{_CLOSE}[\s:/]{{0,2}}(?P<neutral>INSC|[A-Z]{{1,4}}HC(?:-[A-Z]{{2,4}})?|UK(?:SC|HL|PC)"
        rf"|EWCA\s(?:Civ|Crim)|SCC\sOn[Ll]ine\s[A-Z][A-Za-z&]{{1,4}})[\s:/]{{0,2}}",
        # (1985) 3 SCC 85, 1985 SCC (3) 85, 1989 Supp (2) SCC 95, 1991 SCC (L&S) 145
        rf"{_OPEN}{_YEAR}(?:-\d\d)?{_CLOSE}{_GAP}(?P<supp>{_SUPP})?{_GAP}"
        rf"(?:{_OPEN}(?P<volume>{_NUMBER}){_CLOSE}{_GAP})?(?P<supp_after>{_SUPP})?{_GAP}"
        rf"(?P<series>(?:{_KNOWN}|(?:[A-Z]\.?){{2,5}})(?![a-z]{{2}})){_GAP}(?P<supp_last>{_SUPP})?{_GAP}"
        rf"(?:\(\s?(?:(?P<volume_after>{_NUMBER})|(?P<part>[A-Za-z&. ]{{2,8}}))\s?\){_GAP})?(?:SC\s)?",
        # 77 ITR 505, and 44 I.T.R. (1962) 606
        rf"(?P<volume>\d{{1,3}})\s?(?P<series>{_KNOWN_BY_VOLUME}){_GAP}"
        rf"(?:[(9]\d{{4}}\)\s?)?",
    )
]
# Every citation has such capitals before a figure. Trying the shapes only there is ten times faster.
_CANDIDATE = re.compile(r"[A-Z](?:[A-Z]|\. ?[A-Z]|cale\b|h\b|as(?:es)?\b| Ed\b)\D{0,28}\d")
_REACH = 40  # characters
_TYPED_SERIES = re.compile(
    r"(?:SUPP?L?)?(?P<series>AIR|SCCASES|SCREPORTS|SCC|SCR|SCALE|JT)(?:SUPP?L?)?(?:SC)?P?"
)
_CASE_NAME = re.compile(r"^\D*\s(?:v|vs|versus|v/s)\.?\s\D*?(?=[(\[]?(?:\d|a\.? ?i\.? ?r\b|j\.? ?t\b))", re.I)
_PINPOINT = re.compile(r"(?<=\d)[ ,(]+(?:at|paras?|paragraphs?)\b.*", re.I)
_STRAY = 5  # characters beside a typed citation, such as "(SC)"
_RUNNING_HEADER = re.compile(r"REPORTS\W{0,3}$")


def find_citations(text: str) -> Iterator[CitationMention]:
    """In the order of the text.

    >>> [found.citation for found in find_citations("1985 SCC (3) 85 and A.I.R. 1973 S.C. 2226")]
    ['(1985) 3 SCC 85', 'AIR 1973 SC 2226']
    """
    for first, last in _stretches(text):
        matches = [match for shape in _SHAPES for match in shape.finditer(text, first, last)]
        reached = 0
        for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
            start = match.start()
            if start >= reached and (citation := _usual_spelling(match)):
                reached = match.end()
                if not _RUNNING_HEADER.search(text, max(0, start - 12), start):
                    yield CitationMention(citation, start, reached)


def typed_citation(query: str) -> str:
    """The citation that a query is. A case's name may stand before it, and a page or paragraph after it.

    The court's own series are read in any order of their parts, and with any case and punctuation.

    >>> typed_citation("scc 1981-3-11, para 4"), typed_citation("Ram v. State, air 1995 sc 2348")
    ('(1981) 3 SCC 11', 'AIR 1995 SC 2348')
    """
    query = _PINPOINT.sub("", _CASE_NAME.sub("", query)).strip(' ,."“”')
    letters = "".join(re.findall("[A-Z]", query.upper())).replace("SUPREMECOURT", "SC")
    numbers = re.findall(r"\d+", query)
    year = next((number for number in numbers if len(number) == 4), "")
    if (own := _TYPED_SERIES.fullmatch(letters)) and year and 1 < len(numbers) < 4:
        numbers.remove(year)
        series, *volume, page = own["series"][:3].replace("SCA", "SCALE"), *numbers
        query = _joined(year, "Supp" * ("SUP" in letters), *volume, series, page)
    found = (one for text in (query, query.upper(), query.title()) for one in find_citations(text))
    return next((one.citation for one in found if len(query) - (one.end - one.start) <= _STRAY), "")


def year_reported(citation: str) -> int | None:
    """The year in a citation's usual spelling, if it is one of the Supreme Court."""
    year = re.search(r"\d{4}", citation)
    return (
        int(year[0])
        if year and re.search(r"\b(?:SC[CRW]?|SCALE|INSC)\b(?! OnLine (?!SC))", citation)
        else None
    )


def _stretches(text: str) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for candidate in _CANDIDATE.finditer(text):
        first, last = max(0, candidate.start() - _REACH), candidate.end() + _REACH
        if stretches and first <= stretches[-1][1]:
            first = stretches.pop()[0]
        stretches.append((first, last))
    return stretches


def _usual_spelling(match: re.Match[str]) -> str:
    """Empty for what only looks like a citation."""
    parts = {name: value for name, value in match.groupdict().items() if value}
    year, page = re.sub("^[Il]", "1", parts.get("year", "").replace(" ", "")), int(parts["page"])
    volume = parts.get("volume") or parts.get("volume_after", "")
    volume = volume.lstrip("0") if volume.isdigit() else _in_figures(volume)
    if neutral := " ".join(parts.get("neutral", "").replace("Online", "OnLine").split()):
        return f"[{year}] {neutral} {page}" if neutral[:2] in ("UK", "EW") else f"{year} {neutral} {page}"
    key = _key(parts["series"])
    series, supp = _SERIES.get(key, key), any(name.startswith("supp") for name in parts)
    if int(year or 0) > 1890:
        series = _RENAMED_IN_1891.get(series, series)
    if key in ("AIR", "ILR"):
        court = parts.get("court", "SC" if key == "AIR" else "")
        return _joined(key, year, volume, _court(court), page) if court and (year or volume) else ""
    if key not in _SERIES and not (volume or re.match(r"[(\[]", match[0])):
        return ""  # an unknown series counts only after a volume or a year in brackets
    if key not in _SERIES and (page == int(year) or key in _NOT_SERIES):
        return ""
    if volume == "1" and int(year or 0) in _YEARS_OF_ONE_VOLUME.get(_joined("Supp" * supp, series), ()):
        volume = ""
    if series in _BY_VOLUME.split(", ") and volume:
        return _joined(volume, series, page)
    if series == "JT":
        return _joined("JT", year, "Supp" * supp, volume and f"({volume})", "SC", page)
    if part := _SUBSERIES.get(_key(parts.get("part", ""))):
        series += f" ({part})"
    if series in _SQUARE.split(", "):
        year = f"[{year}]"
    elif not supp and (volume or not part):
        year = f"({year})"
    return _joined(year, "Supp" * supp, f"({volume})" if supp and volume else volume, series, page)


def _in_figures(numeral: str) -> str:
    values = [_ROMAN[letter] for letter in numeral]
    total = sum(-value if value < after else value for value, after in pairwise([*values, 0]))
    return str(total) if numeral else ""


def _court(spelling: str) -> str:
    key = _key(spelling).replace("SCC", "SC")
    exact = (name for name in _AIR_COURTS if name.upper() == key)
    begun = (name for name, start in reversed(_AIR_COURTS.items()) if start and key.startswith(start))
    return next(exact, "") or next(begun, key if len(key) <= 3 else key.title())


def _joined(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)
