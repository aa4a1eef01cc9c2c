"""Coverage of the judgment reader on the Supreme Court's files.

The files have no labels, so dates and parties are compared with a second, naive reading that shares no code
with the product: the raw line after each label on the first page. Every difference is printed.
"""

import re
import tarfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks.datasets import argument_parser
from webmine.outcomes import NotRead
from webmine.pages.document import Document
from webmine.pages.judgments.judgment import read_judgment
from webmine.pages.pdf.reader import read_pdf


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


def main() -> None:
    folder = argument_parser(__doc__).parse_args().data
    coverage: dict[str, Counter[str]] = {"with a header": Counter(), "free-form": Counter()}
    unread: Counter[str] = Counter()
    seconds = 0.0
    for name, data in archive_files(folder / "judis" / "pdfs.tar.xz"):
        started = time.process_time()
        try:
            judgment = read_judgment(read_pdf(data))
        except NotRead as refusal:
            unread[refusal.outcome] += 1
            continue
        seconds += time.process_time() - started
        header = naive_header(data)
        counts = coverage["with a header" if header else "free-form"]
        counts.update(["files", *judgment.fields, *(["published"] if judgment.published else [])])
        for key, ours, raw in differences(judgment, header or {}):
            print(f"{name}: {key} {ours!r}, printed as {raw!r}")
        if header and not header["respondent"]:
            print(f"{name}: no respondent is printed")
        years = [
            int(year)
            for year in re.findall(r"\b(\d{4}) [AS]", " ".join(judgment.fields.get("citations", [])))
        ]
        if years and judgment.published:
            counts["reported within two years of its date"] += 0 <= min(years) - judgment.published.year <= 2
    for kind, counts in coverage.items():
        print(f"\n{kind}")
        for key, count in counts.most_common():
            print(f"  {count:4} {key}")
    read = sum(counts["files"] for counts in coverage.values())
    print(f"\nnot read: {dict(unread)}\n{1000 * seconds / read:.0f} CPU ms a judgment")


if __name__ == "__main__":
    main()
