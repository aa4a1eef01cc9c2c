"""Read the court's three layouts: the archive's header, the court's own, and that of the law reports."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from webmine.pages.document import Document, Segment
from webmine.pages.judgments.india.citator import citator_fields
from webmine.pages.judgments.india.report_heading import Heading, report_heading
from webmine.pages.judgments.india.statutes import named_statutes
from webmine.pages.pdf.reflow import PARAGRAPH_BREAK, paragraphs, typed_lines

_OPENING = 3000  # characters in which a judgment names its case
_TYPED_WIDTH = 132  # text with longer lines has been joined into paragraphs already
_RUNNING_HEADER = re.compile(
    r"(?:https?://)?JUDIS\.NIC\.IN(?:\s+SUPREME COURT OF INDIA)?(?:\s+Page +\d+ +of +\d+)?[ \t]*\n?"
    r"|(?:\d{1,4}\W{1,4})?SUPREME COURT REPORTS.{0,25}?S\. ?C\. ?R[ .]*\n?"
)
_ARCHIVE_HEADER = re.compile(r".{0,300}?(?:PETITIONER|CASE NO\.):.{0,3000}?DATE OF JUDGE?MENT", re.DOTALL)
_COURT_HEADING = re.compile(r"IN THE SUPREME COURT OF INDIA\s.{0,60}JURISDICTION", re.DOTALL)
_FURNITURE = re.compile(
    r"^[ \t]*(?:Page +\d+(?: +of +\d+)?"
    r"|[-( ]{0,3}\d{1,4}[-) ]{0,3}|[-_=*~ ]{3,}|[A-H])[ \t]*(?:\n|\Z)",
    re.M | re.I,
)
_FOOTNOTE_NUMBER = re.compile(r"^(\d\d?) ?\n\s*(?=[(\[]?(?:19|20)\d\d[)\]]? ?\(?(?:\d|Supp|SC)|AIR )", re.M)
_OCTAL_ESCAPE = re.compile(r"\\(0[0-3][0-7])")
_LABEL = re.compile(
    r"^\W{0,20}(?:ï»¿)?(?:(CASE NO|PETITIONER|RESPONDENT|BENCH|CITATION|CITATOR INFO|ACT|HEADNOTE|JUDGE?MENT)"
    r"\.? ?:|(DATE OF JUDGE?MENT) ?:?)",
    re.M,
)
_VERSUS = re.compile(r"(?:^|\s)(?:versus|v/?s\.?|v\.)$", re.I)
_VERSUS_LINE = re.compile(
    r"(?:^|\n|(?<=[s)tr] )(?=versus))\W{0,3}(?:versus|v/?s\b|v\.(?=\n))\W{0,3}|(?<=[A-Z.]) v\.\n", re.I
)
_ROLE = re.compile(
    r"[ \n]?[.…_-]*[ \n]?\b(?:appell?ant|petitioner|respondent|applicant)(?:s| ?\(s\))?(?!\w)", re.I
)
_AFTER_PARTY = re.compile(r"(?:WITH )?(?:Civil|Criminal|CRI\.?) ?A(?:ppeal|\.) ?No.*|\([^()]*, J\.\)$", re.I)
_CASE_NUMBER = re.compile(
    r"(?:(?:civil|criminal|writ|special leave|transfer(?:red)?|review|curative|contempt|interlocutory) )?"
    r"\b(?:appeal|petition|application|case)s? ?(?:\([a-z. ]{1,10}\) ?)?nos?[. ]*(?:\(s\)[. ]*)?"
    r"\d[-\d ,&]{0,40}(?:of|/) ?\d{4}",
    re.I,
)
_BEFORE_PARTIES = re.compile(r"(?:of|/) ?\d{4}|jurisdiction|court of india|\bSCR \d|^\(.*\)$|^\[.*\]$", re.I)
_REPORT = (
    r"JT \d{4}(?: ?Supp?l\.)?"
    r"|\d{4} ?(?:\( ?\d+ ?\) ?)?(?:Supp?l\. ?)?(?:AIR|SCR|SCC|SCALE|JT(?! \d{4}))(?: ?Supl\.)?"
)
_PAGE = r"(?:\( ?\d+ ?\) ?)?\d+"
_JUDGE_RANK = re.compile(
    r"\(+ ?(?:C?J|CJI)\.? ?\)|\b(?:CJI|C\.J\.I?|CJ|JJ)\b\.?|, ?J\.?$|HON.BLE|\bJUSTICE\b"
)
_SURNAME_FIRST = re.compile(r"\(C?J\)|^[A-Z ]+, ?(?:[A-Z]\. ?)+$", re.M)
_SIGNATURE = re.compile(r"[.…]{3} ?,?(?:J|CJI)\b[^(\[]{0,40}[(\[]([^()\[\]]{4,50})[)\]]")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?:{'|'.join(_MONTHS)})[a-z]*"
_DATE = re.compile(
    rf"(?:(?<!\d)(?P<day>\d\d?)(?: ?(?:st|nd|rd|th))?[-/. ]+(?P<month>\d\d?|{_MONTH})[-/., ]+"
    rf"|(?P<month_first>{_MONTH})\.? ?(?P<day_second>\d\d?)[a-z]{{0,2}}[,.; ]+)(?P<year>(?:19|20)\d\d)(?!\d)",
    re.I,
)


def recognises(text: str) -> bool:
    opening = text[:_OPENING]
    is_free_form = _COURT_HEADING.search(opening[:300]) and _VERSUS_LINE.search(opening)
    return bool(_ARCHIVE_HEADER.match(text) or is_free_form or report_heading(opening))


def read(document: Document) -> Document:
    printed = _clean(document.text)
    text = _without_furniture(printed)
    # Among citations, a line with only a number is no page number.
    sections = {
        name: part if name.startswith("CITAT") else _without_furniture(part)
        for name, part in _sections(printed).items()
    }
    if "PETITIONER" in sections or "DATE OF JUDGMENT" in sections:
        published, fields = _read_header(sections)
        text = PARAGRAPH_BREAK.join(
            _reflowed(sections.get(name, "")) for name in ("ACT", "HEADNOTE", "JUDGMENT")
        )
        text = text.strip() or _without_furniture(printed)
    else:
        heading = report_heading(text)
        text = _reflowed(text)
        published, fields = _read_report(heading) if heading else _read_free_form(text)
    fields = {name: value for name, value in fields.items() if value}
    texts = [part.strip() for part in text.split(PARAGRAPH_BREAK) if part.strip()]
    parties = [fields[role] for role in ("petitioner", "respondent") if role in fields]
    return replace(
        document,
        text=PARAGRAPH_BREAK.join(texts),
        title=" v. ".join(parties) or fields.get("case_number") or document.title,
        published=published,
        segments=[Segment(part) for part in texts],
        fields=document.fields | fields,
    )


def _clean(text: str) -> str:
    text = "\n".join(text.replace("\xa0", " ").splitlines())
    # The archive prints Windows punctuation as an octal escape without its top bit: \026 for a dash.
    text = _OCTAL_ESCAPE.sub(lambda match: bytes([int(match[1], 8) + 128]).decode("cp1252", "ignore"), text)
    return _RUNNING_HEADER.sub("", text)


def _without_furniture(text: str) -> str:
    return _FURNITURE.sub("", _FOOTNOTE_NUMBER.sub(r"\1 ", text))


def _reflowed(text: str) -> str:
    if any(len(line) > _TYPED_WIDTH for line in text.splitlines()):
        return text.strip()
    return PARAGRAPH_BREAK.join(paragraphs(typed_lines(text)))


def _sections(text: str) -> dict[str, str]:
    """The text under each label of the header. The judgment is all that follows its own label."""
    labels = []
    for label in _LABEL.finditer(text):
        labels.append(((label[1] or label[2]).replace("JUDGEMENT", "JUDGMENT"), label))
        if labels[-1][0] == "JUDGMENT":
            break
    if not labels or labels[0][1].start() > 200:
        return {}
    sections: dict[str, str] = {}
    ends = [label.start() for _, label in labels[1:]] + [len(text)]
    for (name, label), end in zip(labels, ends, strict=True):
        key = "FULL BENCH" if name == "BENCH" and name in sections else name
        sections[key] = sections.get(key, "") + text[label.end() : end]
    if "JUDGMENT" not in sections and key not in ("ACT", "HEADNOTE"):
        sections[key], _, sections["JUDGMENT"] = sections[key].strip().partition(PARAGRAPH_BREAK)
    return sections


def _read_header(sections: dict[str, str]) -> tuple[date | None, dict[str, Any]]:
    subjects = _reflowed(sections.get("ACT", ""))
    statutes = named_statutes(subjects)
    heading = re.split(r"--|[:\n]|-\s?(?=[A-Z])", subjects, maxsplit=1)[0].strip(" .")
    opening = sections.get("JUDGMENT", "").lstrip()[:150]
    return _first_date(sections.get("DATE OF JUDGMENT", "")), {
        "petitioner": _party(sections.get("PETITIONER", "")),
        "respondent": _party(sections.get("RESPONDENT", "")),
        "bench": _header_bench(sections.get("BENCH", ""), sections.get("FULL BENCH", "")),
        "case_number": "; ".join(_lines(sections.get("CASE NO", "")))
        or (_case_number(opening) if "JURISDICTION" in opening else ""),
        "citations": _printed_citations(sections.get("CITATION", "")) or _lines(sections.get("CITATION", "")),
        "acts": statutes or ([heading] if heading else []),
        **citator_fields(sections.get("CITATOR INFO", "")),
        "headnote": _reflowed(sections.get("HEADNOTE", "")),
    }


def _read_report(heading: Heading) -> tuple[date | None, dict[str, Any]]:
    return _first_date(heading.date), {
        "petitioner": heading.petitioner,
        "respondent": heading.respondent,
        "bench": _judges(heading.bench),
        "case_number": _case_number(heading.above),
        "citations": _printed_citations(heading.above),
    }


def _read_free_form(text: str) -> tuple[date | None, dict[str, Any]]:
    """The court's own layout is signed and dated at the end."""
    opening = text[:_OPENING]
    fields: dict[str, Any] = {"case_number": _case_number(opening[:600])}
    if versus := _VERSUS_LINE.search(opening):
        before, after = opening[: versus.start()], opening[versus.end() :]
        fields["petitioner"], fields["respondent"] = _party_above(before), _party_below(after)
        fields["citations"] = _printed_citations(before)
    if signed := [_one_line(name) for name in _SIGNATURE.findall(text)]:
        fields["bench"] = _without_repeats(signed)
    return _signing_date(text), fields


def _printed_citations(text: str) -> list[str]:
    """Two columns may come interleaved, as "1975 AIR 1975 SCC 415 (1) 603"."""
    text = _one_line(text)
    reports, pages = re.findall(_REPORT, text), re.findall(_PAGE, re.sub(_REPORT, "|", text))
    whole = re.findall(f"(?:{_REPORT}) ?(?!{_REPORT}){_PAGE}", text)
    if len(whole) < len(reports) == len(pages):
        return [f"{report} {page}" for report, page in zip(reports, pages, strict=True)]
    return whole


def _signing_date(text: str) -> date | None:
    places = re.finditer(r"(?:^|[)\]] )(?:Place ?: ?)?New Delhi\b(?=(.{0,120}))", text, re.M | re.I | re.S)
    dates = [_first_date(re.sub(r"[.…]{3,}", "", place[1])[:50]) for place in places]
    return next((day for day in reversed(dates) if day), None)


def _first_date(text: str) -> date | None:
    if not (match := _DATE.search(_one_line(text))):
        return None
    month = (match["month"] or match["month_first"]).lower()
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    try:
        return date(int(match["year"]), number, int(match["day"] or match["day_second"]))
    except ValueError:
        return None


def _party(text: str) -> str:
    name = _one_line(text)
    for _ in range(2):  # some clerks typed a "v." of their own
        name = _VERSUS.sub("", name)
    if role := re.search(r"(?:[.…]{2}|…) ?\w+(?: ?\(s\))?$", name, re.I):
        name = name[: role.start()].rstrip(".…") if _ROLE.search(role[0]) else name
    return _AFTER_PARTY.sub("", name).strip(" ,")


def _party_above(text: str) -> str:
    lines: list[str] = []
    for line in reversed(_lines(text)[-4:]):
        if _BEFORE_PARTIES.search(line):
            break
        lines.insert(0, line)
    return _party(_without_role(" ".join(lines)))


def _party_below(text: str) -> str:
    lines = _lines(text)[:4]
    count = next((index + 1 for index, line in enumerate(lines) if _ROLE.search(line)), 1)
    return _party(_without_role(" ".join(lines[:count])))


def _without_role(text: str) -> str:
    role = _ROLE.search(text)
    return text[: role.start()] if role else text


def _case_number(text: str) -> str:
    """The first one named, unless it is only the petition that the case arose from."""
    own = re.split(r"(?i)arising|\(@|\bwith\b", _one_line(text))[0]
    return match[0] if (match := _CASE_NUMBER.search(own)) else ""


def _header_bench(first: str, full: str) -> list[str]:
    """With two labels, the first names the author and the second lists the bench, a judge a line."""
    if full.strip() or _SURNAME_FIRST.search(first):
        return _without_repeats([_one_line(_JUDGE_RANK.sub("", line)) for line in _lines(f"{first}\n{full}")])
    return _judges(first)


def _judges(text: str) -> list[str]:
    names = []
    for part in re.split(r"[,&]|\b(?:AND|and)\b", _JUDGE_RANK.sub(",", _one_line(text))):
        part = part.strip(" .()[]")
        # Commas are sometimes missing: "R.C. LAHOTI Y.K. SABHARWAL".
        names += re.split(r"(?<=\w\w) (?=[A-Z]\. ?[A-Z]\.)", part) if part[1:2] == "." else [part]
    return _without_repeats([name for name in names if len(name) > 2])


def _without_repeats(names: list[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for name in filter(None, names):
        distinct.setdefault(re.sub(r"\W", "", name.lower()), name)
    return list(distinct.values())


def _lines(text: str) -> list[str]:
    return [_one_line(line) for line in text.splitlines() if line.strip()]


def _one_line(text: str) -> str:
    return " ".join(text.split())
