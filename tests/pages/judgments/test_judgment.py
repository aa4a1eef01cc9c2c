import random
from collections import Counter
from datetime import date

import pytest

from benchmarks.judgments import archive_files, differences, naive_header
from tests.datasets import dataset
from tests.pdfs import make_pdf
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.judgments.india.statutes import named_statutes, usual_name
from webmine.pages.judgments.judgment import opens_as_judgment, read_judgment
from webmine.pages.pdf.reader import read_pdf
from webmine.text.passages import cut_passages

FIRST_PAGE = """http://JUDIS.NIC.IN SUPREME COURT OF INDIA Page 1 of 2
PETITIONER:
HILL TEA ESTATES LTD.

        Vs.

RESPONDENT:
STATE OF KERALA & ANR.

DATE OF JUDGMENT03/11/1972

BENCH:
ALPHA, B.C. (J)
BENCH:
ALPHA, B.C. (J)
DELTA E.F. (CJ)

CITATION:
 1973 AIR  12            1973 SCR  (2) 345
 JT 1973 (1)     6       1972 SCC  Supl.  (4) 7
 CITATOR INFO :
 R          1980 SC 100  (4)

ACT:
Wages-Bonus-Industrial Disputes Act (14 of 1947), s. 10-
Constitution of India, Art. 136.

HEADNOTE:
A bonus that was paid for ten years together had become a
term of employment.

JUDGMENT:
CIVIL APPELLATE JURISDICTION: Civil Appeal No. 41 of 1970.
----------------------------
The workmen of the estate asked for the bonus that the manage-
ment had paid in every earlier year, and when it was refused
346
they went before the tribunal, which found that the custom"""
SECOND_PAGE = """http://JUDIS.NIC.IN SUPREME COURT OF INDIA Page 2 of 2
was proved \\026 and we agree."""

FREE_FORM = """REPORTABLE
IN THE SUPREME COURT OF INDIA
CIVIL APPELLATE JURISDICTION
CIVIL APPEAL NO. 77 OF 2009
(Arising out of SLP (C) No. 5 of 2008)

Hill Tea Estates Ltd.          ...Appellant(s)
            Versus
Commissioner of Income Tax,
Cochin                         ...Respondent(s)

J U D G M E N T

The order of 2nd May, 2007 is set aside.

..............J.
(B.C. ALPHA)
..............J.
[E.F. Delta]
New Delhi;
July 9, 2009."""


def from_pdf(*pages):
    return read_judgment(read_pdf(make_pdf(list(pages), {"CreationDate": "D:20150101"})))


def from_text(*pages):
    return read_judgment(Document("\r\n".join(pages)))


both_forms = pytest.mark.parametrize("read", [from_pdf, from_text])


@both_forms
def test_classic_header(read):
    judgment = read(FIRST_PAGE, SECOND_PAGE)
    assert judgment.title == "HILL TEA ESTATES LTD. v. STATE OF KERALA & ANR."
    assert judgment.published == date(1972, 11, 3)
    assert judgment.fields == {
        "petitioner": "HILL TEA ESTATES LTD.",
        "respondent": "STATE OF KERALA & ANR.",
        "bench": ["ALPHA, B.C.", "DELTA E.F."],
        "case_number": "Civil Appeal No. 41 of 1970",
        "citations": ["1973 AIR 12", "1973 SCR (2) 345", "JT 1973 (1) 6", "1972 SCC Supl. (4) 7"],
        "citator": ["Relied on in AIR 1980 SC 100, para 4"],
        "closing_lines": " ".join(judgment.text.split()),
        "acts": ["Industrial Disputes Act, 1947", "Constitution of India"],
        "principal_statute": "Industrial Disputes Act",
        "judges": ["B.C. Alpha", "E.F. Delta"],
        "sections": ["Section 10, Industrial Disputes Act", "Article 136, Constitution of India"],
        "headnote": "A bonus that was paid for ten years together had become a term of employment.",
    }


@both_forms
def test_text_is_clean(read):
    text = read(FIRST_PAGE, SECOND_PAGE).text
    assert text.endswith(
        "the management had paid in every earlier year, and when it was refused they went before the "
        "tribunal, which found that the custom was proved – and we agree."
    )
    assert not any(noise in text for noise in ("JUDIS", "Page", "---", "CITATOR", "BENCH"))


@both_forms
@pytest.mark.parametrize("day", [": 09/05/2006", ":\n9-5-2006", " 09.05.2006", ": 9th May, 2006"])
def test_case_number_header(read, day):
    judgment = read(
        "CASE NO.:\nAppeal (crl.)  4 of 2002\nAppeal (crl.) 5 of 2002\nPETITIONER:\nA Ltd. ...APPELLANTS\n"
        f"RESPONDENT:\nState\nDATE OF JUDGMENT{day}\n"
        "BENCH:\nB.C. ALPHA, CJI, E.F. DELTA G.H. IOTA & KAPPA V. MU, JJ.\nJUDGMENT:\nDismissed.\nACT: none"
    )
    assert (judgment.title, judgment.published) == ("A Ltd. v. State", date(2006, 5, 9))
    assert judgment.fields["case_number"] == "Appeal (crl.) 4 of 2002; Appeal (crl.) 5 of 2002"
    assert judgment.fields["bench"] == ["B.C. ALPHA", "E.F. DELTA", "G.H. IOTA", "KAPPA V. MU"]
    assert "acts" not in judgment.fields


@both_forms
def test_what_is_not_stated_is_left_out(read):
    judgment = read(
        "PETITIONER:\nIN RE: TEA\n Vs.\nRESPONDENT:\nDATE OF JUDGMENT31/02/1990\nACT:\nJUDGMENT:\nNo."
    )
    assert (judgment.fields, judgment.published) == (
        {"petitioner": "IN RE: TEA", "closing_lines": "No."},
        None,
    )


@both_forms
def test_free_form(read):
    judgment = read(FREE_FORM)
    assert judgment.published == date(2009, 7, 9)
    assert judgment.fields.pop("closing_lines").endswith("2007 is set aside.")
    assert judgment.fields == {
        "petitioner": "Hill Tea Estates Ltd.",
        "respondent": "Commissioner of Income Tax, Cochin",
        "case_number": "CIVIL APPEAL NO. 77 OF 2009",
        "bench": ["B.C. ALPHA", "E.F. Delta"],
        "judges": ["B.C. Alpha", "E.F. Delta"],
    }


def test_two_columns_of_citations_that_come_interleaved():
    header = FIRST_PAGE.partition("CITATION:")[0]
    judgment = from_text(f"{header}CITATION:\n1975 AIR\n1975 SCC\n415\n(1) 603\nJUDGMENT:\nNo.")
    assert judgment.fields["citations"] == ["1975 AIR 415", "1975 SCC (1) 603"]
    judgment = from_text(f"{header}CITATION:\n1995 AIR 1951 JT 1995 (5) 673\nJUDGMENT:\nNo.")
    assert judgment.fields["citations"] == ["1995 AIR 1951", "JT 1995 (5) 673"]


def test_the_citator():
    entries = "E&D 1959 SC 82 (8)\n O 1990 SC1165 (11,12,\n 14)\n XY 1991 SC 5"
    fields = from_text(FIRST_PAGE.replace("R          1980 SC 100  (4)", entries)).fields
    assert fields["citator"] == [
        "Explained and distinguished in AIR 1959 SC 82, para 8",
        "Overruled in AIR 1990 SC 1165, para 11, 12, 14",
        "Marked XY in AIR 1991 SC 5",
    ]
    assert fields["overruled_by"] == ["AIR 1990 SC 1165"]


def test_the_number_of_a_footnote_is_no_page_number():
    assert from_text(f"{FIRST_PAGE}\n\n3\n\n(1998) 7 SCC 123").text.endswith("3 (1998) 7 SCC 123")


def test_the_file_date_is_never_the_date_of_judgment():
    judgment = from_pdf("The order of 2nd May, 2007 is set aside.")
    assert (judgment.published, judgment.fields) == (None, {})


@pytest.mark.parametrize(
    "spellings",
    [
        ["Indian Income-tax Act (XI of 1922), s. 4", "INCOME TAX ACT 1961", "Loss-Income-Tax Act, 1961"],
        ["Code of Criminal Procedure (Act 5 of 1898)", "CRIMINAL PROCEDURE CODE 1973", "Bail-Cr.P.C. s. 439"],
        ["Penal Code, 1860", "Murder-Indian Penal Code (45 of 1860)", "s. 302 I.P.C."],
        ["U.P. Sales Tax Act, 1948", "The Uttar Pradesh Sales-tax (Amendment) Act"],
        ["Constitution of India, 1950", "Constitution, Art. 14"],
    ],
)
def test_spellings_of_a_statute_agree(spellings):
    assert len({usual_name(named_statutes(text)[0]) for text in spellings}) == 1


def test_a_mere_reference_is_no_statute():
    assert named_statutes("Scope of the Act-The Act-Amending Act-Constitution of benches") == []


@pytest.mark.slow
def test_shuffled_judgments_are_read_without_error():
    generator = random.Random(3)
    lines = f"{FIRST_PAGE}\n{FREE_FORM}".splitlines()
    for _ in range(400):
        picked = [
            line[: generator.randrange(90)] for line in generator.sample(lines, generator.randrange(40))
        ]
        judgment = from_text(*picked)
        assert all(judgment.fields.values())
        assert judgment.text == "\n\n".join(segment.text for segment in judgment.segments)


@pytest.mark.slow
def test_the_courts_own_files(monkeypatch):
    files = [(data, naive_header(data)) for _, data in archive_files(dataset("judis/pdfs.tar.xz"))]
    headed = [(data, header) for data, header in files if header]
    assert len(headed) == 183
    for data, header in headed:
        for key, ours, printed in differences(read_judgment(read_pdf(data)), header):
            assert key != "date"
            assert (ours and printed.startswith(ours)) or printed == "VERSUS"

    monkeypatch.setenv("PATH", "")  # without Tesseract, since the scans take minutes
    endings = Counter()
    for data in (data for data, header in files if not header):
        try:
            endings[bool(read_judgment(read_pdf(data)).text)] += 1
        except NotRead as reason:
            endings[reason.outcome] += 1
    assert endings == {True: 32, Outcome.SCAN: 13}


@pytest.mark.parametrize(
    "heading",
    [
        "HILL TEA LTD.\nv.\nSTATE OF KERALA\n\nMARCH 3, 1995\n\n[B.C. ALPHA AND E.F. DELTA, JJ.]",
        "A! HILL TEA LTD. —\nve .\n‘STATE OF KERALA\n\n_ MARCH 3,:1995.\n{B.C. ALPHA, CII, E_F. DELTA, #3]",
        "HILL TEA LTD.\n\nSTATE OF KERALA\nMARCH 3, 1995\n(BC, ALPHA, CJ.\nAND E.F. DELTA, J.)",
        "[1995] 2 S.C.R. 7\nHILL TEA LTD.\nv.\nSTATE OF KERALA\n(Civil Appeal No. 4 of 1990)\n03 March 1995\n"
        "[B.C. Alpha* and E.F. Delta, JJ.]",
    ],
)
def test_the_heading_of_a_law_report(heading):
    text = f"{heading}\n\nAllowed."
    judgment = from_text(text)
    assert opens_as_judgment(text)
    assert (judgment.title, judgment.published) == ("HILL TEA LTD. v. STATE OF KERALA", date(1995, 3, 3))
    assert judgment.fields["judges"] == ["B.C. Alpha", "E.F. Delta"]


def test_a_match_report_is_no_judgment():
    assert not opens_as_judgment("Rovers\nv.\nUnited\nMarch 3, 1995\n(Kick-off at three)\n\nIt rained.")


def test_a_short_order_is_no_law_report():
    judgment = from_text(FREE_FORM.replace("July 9, 2009.", "JULY 9, 2009.\n(COURT MASTER)\n\n"))
    assert judgment.fields == from_text(FREE_FORM).fields


def test_passages_keep_their_page_numbers():
    judgment = from_pdf(
        FIRST_PAGE,
        SECOND_PAGE.replace("was proved", "was proved by all of those who spoke for them")
        + "\n\nThe appeal is dismissed.",
    )
    passages = cut_passages(judgment.text, judgment.outline)
    assert passages[0].anchor == "page=1"
    later = [(block.anchor, block.text[:10]) for block in judgment.blocks[1:] if block.anchor]
    assert later == [("page=2", "The appeal")]  # the paragraph that runs on stays whole
