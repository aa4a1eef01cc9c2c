import random

import pytest

from webmine.pages.judgments.citations import cited_cases, own_citations
from webmine.pages.judgments.india.law_reports import find_citations
from webmine.pages.judgments.india.sections import find_sections

SPELLINGS = {
    "AIR 1973 SC 2226": ["1973 AIR 2226", "A.I.R. 1973 S.C. 2226", "AIR (1973) Supreme Court 2226"],
    "AIR 1976 Mad 55": ["AIR 1976 madras 55", "A. I. R. 1976 Mad. 55"],
    "(1985) 3 SCC 85": ["1985 SCC (3) 85", "1985 (3) S.C.C. 85", "[1985] 3 SCC\n85", "(1985)3SCC85"],
    "[1954] SCR 1144": ["[1954] S.C.R. 1144", "1954 SCR 1144", "(1954) 1 S. C. R. 1144"],
    "1989 Supp (2) SCC 95": ["1989 SCC Supl. (2) 95", "(1989) Supp. 2 SCC 95", "1989 (Supp) (2) SCC 95"],
    "[1962] Supp (1) SCR 933": ["1962 SCR Supl. (1) 933", "119621 Supp. I S.C.R. 933"],
    "JT 1995 (3) SC 684": ["JT 1995 (3) 684", "J.T. (1995) 3 S.C. 684"],
    "2023 INSC 123": ["2023 INSC 123", "2023:INSC:123"],
    "2023 DHC 456": ["2023:DHC:456"],
    "[2019] UKSC 41": ["[2019] UKSC 41"],
    "77 ITR 505": ["(1970) 77 I.T.R. 505"],
    "(1946) ITR 14": ["(1946) I.T.R. 14"],
    "26 IA 216": ["(1899) L.R. 26 I.A. 216"],
    "(1963) 65 PLR 285": ["(1963) LXV P.L.R. 285"],
    "3 L Ed 2d 484": ["3 L.Ed.2d 484"],
}


@pytest.mark.parametrize(("usual", "printed"), [(k, one) for k, all_ in SPELLINGS.items() for one in all_])
def test_a_citation_has_one_spelling(usual, printed):
    assert [found.citation for found in find_citations(f"It was so held ({printed}) long ago.")] == [usual]


@pytest.mark.parametrize(
    "text",
    [
        "Civil Appeal No. 41 of 1970 AND 42 of 1971",
        "under s. 302 IPC 1860, on 3.5.1973",
        "346 SUPREME COURT REPORTS [1995] 1 S.C.R. 12 persons were held",
        "It said (SCC p. 30, para 16):",
    ],
)
def test_what_only_looks_like_a_citation(text):
    assert list(find_citations(text)) == []


def test_a_cited_case_has_its_name_its_parallels_and_its_sentence():
    sentence = (
        "This Court in Hill Tea Ltd. v. State of Kerala, AIR 1973 SC 12 : (1973) 1 SCC 5, held otherwise."
    )
    text = f"The point is not fresh. {sentence} We follow 1980 AIR 7, which is this very case."
    own = own_citations(text, {"citations": ["1980 AIR 7"]})
    name = "Hill Tea Ltd. v. State of Kerala"
    assert cited_cases(text, own) == [
        ("AIR 1973 SC 12", "AIR 1973 SC 12", name, sentence),
        ("(1973) 1 SCC 5", "AIR 1973 SC 12", name, sentence),
    ]


@pytest.mark.parametrize(("mark", "number"), [("3", "3 "), (" (3)", "(3) ")])
def test_a_footnote_gets_the_sentence_that_bears_its_mark(mark, number):
    sentence = f"It was settled in Hill Tea Ltd. v. State{mark} long ago."
    [case] = cited_cases(
        f"We agree. {sentence} Nothing turns on rule (3) here.\n{number}[1954] S.C.R. 1144", []
    )
    assert (case.name, case.sentence) == (
        "Hill Tea Ltd. v. State",
        f"{sentence} [Footnote: [1954] S.C.R. 1144]",
    )


def test_scrambled_citations_are_read_without_error():
    generator = random.Random(5)
    pieces = " ".join(one for all_ in SPELLINGS.values() for one in all_).split()
    for _ in range(500):
        text = generator.choice([" ", ""]).join(generator.choices([*pieces, "v.", "s. 3", "IPC"], k=12))
        assert all(found.sentence for found in cited_cases(text, []))
        assert all(find_sections(text))


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("s. 302 IPC", ["Section 302, Indian Penal Code"]),
        ("Section 302 of the Indian Penal Code", ["Section 302, Indian Penal Code"]),
        ("u/s 304-B, I.P.C.", ["Section 304B, Indian Penal Code"]),
        ("s. 138 of the N.I. Act", ["Section 138, Negotiable Instruments Act"]),
        ("Art. 21", ["Article 21, Constitution of India"]),
        ("Articles 14 and 19(1)(g)", [f"Article {n}, Constitution of India" for n in (14, 19)]),
        ("the Tea Act, 1953 (hereinafter 'the Act'). Section 4 of the Act", ["Section 4, Tea Act"]),
        ("Article 12 of the Articles of Association, and section 5", []),
    ],
)
def test_sections(text, sections):
    assert find_sections(text) == sections
