"""The judgment reader on the Supreme Court's files: fields, outcomes, statutes, scans, citations and judges.

The headers have no labels, so dates and parties are compared with a second, naive reading that shares no code
with the product: the raw line after each label on the first page. Every difference is printed.
"""

import json
import lzma
import re
import tarfile
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import fmean

import pypdfium2 as pdfium

from benchmarks.datasets import argument_parser
from tests.stored import add_pages
from webmine import api
from webmine.features.cases import link_judgments
from webmine.outcomes import NotRead
from webmine.pages.document import Document
from webmine.pages.judgments.citations import citation_rows, cited_cases, own_citations
from webmine.pages.judgments.disposition import ending_fields
from webmine.pages.judgments.india.sections import find_law
from webmine.pages.judgments.judges import merge_benches
from webmine.pages.judgments.judgment import read_judgment
from webmine.pages.pdf.reader import read_pdf
from webmine.store.database import Collection


def archive_files(archive: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(archive) as files:
        for member in files:
            if member.isfile():
                yield Path(member.name).name, files.extractfile(member).read()


def naive_header(data: bytes) -> dict[str, str] | None:
    page = pdfium.PdfDocument(data)[0].get_textpage().get_text_range()
    if "PETITIONER:" not in page:
        return None
    after = {label: page.split(label)[1].split("\r\n")[1].strip() for label in ("PETITIONER:", "RESPONDENT:")}
    printed_date = page.split("DATE OF JUDGMENT")[1].lstrip(": \r\n")[:10]
    return {
        "petitioner": after["PETITIONER:"],
        "respondent": "" if after["RESPONDENT:"].startswith("DATE OF") else after["RESPONDENT:"],
        "date": datetime.strptime(printed_date, "%d/%m/%Y").date().isoformat(),
    }


def differences(judgment: Document, header: dict[str, str]) -> list[tuple[str, str, str]]:
    found = judgment.fields | {"date": str(judgment.published)}
    return [(key, found.get(key, ""), raw) for key, raw in header.items() if found.get(key, "") != raw]


def labels(name: str) -> list[str]:
    return [line for line in Path(__file__).with_name(name).read_text().splitlines() if line[0] != "#"]


def citation_scores(judgments: dict[str, Document]) -> tuple[int, int, int]:
    """The citations that are right, found and labelled."""
    right = found = labelled = 0
    for number, _, listed in (line.partition(":") for line in labels("citation_labels.txt")):
        judgment = judgments[f"{number}.pdf"]
        wanted = set(filter(None, map(str.strip, listed.split(";"))))
        own = own_citations(judgment.text, judgment.fields)
        ours = {case.citation for case in cited_cases(judgment.text, own) if case.citation}
        right, found, labelled = right + len(ours & wanted), found + len(ours), labelled + len(wanted)
        if ours != wanted:
            print(f"{number}: missed {sorted(wanted - ours)}, wrong {sorted(ours - wanted)}")
    return right, found, labelled


def judge_scores(judgments: dict[str, Document]) -> tuple[int, int, int]:
    """The names after merging, the judges under several names, and the names that hold several judges."""

    def letters(name: str) -> str:
        return re.sub("[^A-Z]", "", name.upper())

    person = {letters(name): line for line in labels("judge_labels.txt") for name in line.split("|")}
    # A name a bench, so that each printed name stands beside what becomes of it.
    printed = [
        ([name], judgment.published and judgment.published.year)
        for judgment in judgments.values()
        for name in judgment.fields.get("bench", [])
    ]
    merged = merge_benches(printed)
    pairs = {
        (person.get(letters(name), letters(name)), ours[0])
        for ([name], _), ours in zip(printed, merged, strict=True)
        if len(ours) == 1
    }
    split, joined = (sum(n > 1 for n in Counter(side).values()) for side in zip(*pairs, strict=True))
    return len({name for names in merged for name in names}), split, joined


def print_endings(texts: dict[str, str]) -> None:
    """`texts` are by the names that the labels use."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    part = ""
    for line in labels("ending_labels.txt"):
        if line[0] == "[":
            part = line
            continue
        name, dispositions, statutes = line.split(": ")
        disposition = ending_fields(texts[name]).get("disposition", "-")
        statute = find_law(texts[name]).principal_statute or "-"
        is_right = disposition in dispositions.split("/"), any(one in statute for one in statutes.split("/"))
        if not all(is_right):
            print(f"{line}, but read as {disposition}: {statute}")
        counts[part].update(
            {
                "judgments": 1,
                "with a disposition": disposition != "-",
                "of those right": disposition != "-" and is_right[0],
                "with the right statute or rightly none": is_right[1],
                "with a statute": statute != "-",
                "with the right one": statute != "-" and is_right[1],
            }
        )
    for part, counted in counts.items():
        print(part, ", ".join(f"{count} {what}" for what, count in counted.items()))


def spellings(printed: str) -> list[str]:
    """A header's citation as printed, as the report cites itself, and in lower case with stops."""
    series, supp = re.search("AIR|SCALE|SC[CR]|JT", printed)[0], "Supp" * ("Sup" in printed)
    year, *volume, page = re.findall(r"\d+", printed)
    number, bracketed = "".join(volume), "".join(f"({one})" for one in volume)
    usual = {"AIR": f"AIR {year} SC {page}", "JT": f"JT {year} {bracketed} SC {page}"}.get(
        series, f"({year}) {supp} {number} {series} {page}"
    )
    return [printed, usual, f"{year} {supp} {bracketed} {'.'.join(series)}. {page}".lower()]


def print_lookups(files: dict[str, bytes], judgments: dict[str, Document]) -> None:
    """The citations come from the first page's raw text. Judgments that share one must all come first."""
    owners = defaultdict(set)
    for name in judgments:
        page = pdfium.PdfDocument(files[name])[0].get_textpage().get_text_range()
        header = re.split("CITATOR|ACT:", page.partition("CITATION:")[2])[0]
        for printed in re.findall(r"(?:JT +\d{4}|\d{4} +[A-Z]+(?: +Supl\.)?) *(?:\(\d+\))? *\d+", header):
            owners[" ".join(printed.split())].add(name)
    typed = [(one, names) for printed, names in owners.items() for one in spellings(printed)]
    with tempfile.TemporaryDirectory() as folder, api.Store(folder) as store:
        add_pages(store, "c", judgments)
        link_judgments(Collection(store, "c"))
        missed = []
        for query, names in typed:
            first = api.find(store, "c", api.Criteria(query), limit=len(names)).matches
            if not names <= {one.url for match in first for one in (match, *match.judgment.copies)}:
                missed.append(query)
    print(f"{len(owners)} citations, {len(typed)} spellings; not found first: {missed}")


def role_texts(data: Path) -> dict[str, str]:
    """That set has taken the full stop off each sentence."""
    with lzma.open(data / "judis" / "roles.jsonl.xz") as lines:
        return {row["id"]: ". ".join(row["sentences"]) for row in map(json.loads, lines)}


def print_coverage(files: dict[str, bytes], judgments: dict[str, Document]) -> None:
    coverage: dict[str, Counter[str]] = defaultdict(Counter)
    for name, judgment in judgments.items():
        header = naive_header(files[name])
        counts = coverage["scans" if "ocr" in judgment.fields else "with a header" if header else "others"]
        counts.update(["files", *judgment.fields, *(["published"] if judgment.published else [])])
        for key, ours, raw in differences(judgment, header or {}):
            print(f"{name}: {key} {ours!r}, printed as {raw!r}")
        if header and not header["respondent"]:
            print(f"{name}: no respondent is printed")
        if "ocr" in judgment.fields:
            print(f"{name}: a scan of {judgment.title}, {judgment.published}")
    for kind, counts in coverage.items():
        print(f"\n{kind}: {', '.join(f'{count} {key}' for key, count in counts.most_common())}")


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    files = dict(archive_files(data / "judis" / "pdfs.tar.xz"))
    judgments, seconds = {}, {}
    for name, body in files.items():
        started = time.process_time()
        try:
            judgment = judgments[name] = read_judgment(read_pdf(body))
        except NotRead as refusal:
            print(f"{name}: {refusal}")
            continue
        citation_rows(judgment.text, judgment.fields)
        if "ocr" not in judgment.fields:
            seconds[name] = time.process_time() - started
    print_coverage(files, judgments)
    print(f"\n{1000 * fmean(seconds.values()):.0f} CPU ms a judgment with a text layer")
    right, found, labelled = citation_scores(judgments)
    print(f"citations: recall {right / labelled:.3f} of {labelled}, precision {right / found:.3f}")
    print("judges: {}; under several names: {}; names of several judges: {}".format(*judge_scores(judgments)))
    print_endings({Path(name).stem: one.text for name, one in judgments.items()} | role_texts(data))
    print_lookups(files, judgments)


if __name__ == "__main__":
    main()
