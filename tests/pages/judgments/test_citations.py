import random

import pytest

from webmine.pages.judgments.citations import cited_cases, own_citations, typed_citation
from webmine.pages.judgments.india.law_reports import find_citations
from webmine.pages.judgments.india.sections import find_law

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
        assert all(find_law(text).sections)
        typed_citation(text)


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
        ("The Tea Act, 1953 applies. Section 4 of the Act is clear.", ["Section 4, Tea Act"]),
        ("The Tea Act, 1953 applies. Section 4-A is clear.", ["Section 4A, Tea Act"]),
        (
            "the Goa Land Tax Act, 1953 (for short 'the 1953 Act'), s. 4 of the 1953 Act",
            ["Section 4, Goa Land Tax Act"],
        ),
        ("the Goa Land Tax Act, 1953 and s. 4 of the G.L.T. Act", ["Section 4, Goa Land Tax Act"]),
        ("s. 302 IPC, and a statement under section 313", ["Section 302, Indian Penal Code"]),
        (
            "the Payment of Bonus Act, 1965, and s. 25FFF of the Bonus Act, 1965",
            ["Section 25FFF, Payment of Bonus Act"],
        ),
        ("Article 59 of the Schedule to the Limitation Act", ["Article 59, Limitation Act"]),
        ("the Tea Act, and section 4 of the agreement", []),
        ("Article 12 of the Articles of Association, and section 5", []),
    ],
)
def test_sections(text, sections):
    assert find_law(text).sections == sections


FACTS = "The facts are these. " * 250


@pytest.mark.parametrize(
    ("text", "statute"),
    [
        (
            "A petition under Article 226 of the Constitution of India, and one under Article 32 of the "
            "Constitution of India, challenged section 4 of the Tea Act, 1953.",
            "Tea Act",
        ),
        (
            "Section 482 Cr.P.C. was invoked, since the Cr.P.C. allows it, against a complaint under "
            "section 138 of the N.I. Act.",
            "Negotiable Instruments Act",
        ),
        (
            "Bail was refused under section 439 of the Code of Criminal Procedure.",
            "Code of Criminal Procedure",
        ),
        (
            "The Tea Act, 1953 ('the Act') and the Coir Act. The Coir Act is not the Act, nor like the Act.",
            "Tea Act",
        ),
        ("A company registered under the Companies Act, 1956 moved under Article 226.", ""),
        (f"{FACTS} He was once tried under section 302 IPC.", ""),
        pytest.param("The Tea Act was cited. " + "The clerk was then moved again. " * 900, "", id="long"),
    ],
)
def test_the_principal_statute(text, statute):
    assert find_law(text).principal_statute == statute


@pytest.mark.parametrize(
    ("usual", "typed"),
    [(usual, one) for usual, all_ in SPELLINGS.items() for one in (usual, *all_) if "L.R. 26" not in one]
    + [(usual, usual.lower()) for usual in list(SPELLINGS)[:11]]
    + [
        ("(1981) 3 SCC 11", '"1981(3)scc11"'),
        ("(1981) 3 SCC 11", "Ram & Anr. vs. State of U.P., (1981) 3 Supreme Court Cases 11 at 15"),
        ("(1981) 3 SCC 11", "3 SCC 11 (1981)"),
        ("1995 Supp (4) SCC 618", "(1995) 4 SCC (Suppl.) 618"),
        ("AIR 1995 SC 1951", "AIR1995SC1951, para 3"),
        ("JT 1995 (3) SC 180", "1995 (3) JT 180 (SC)"),
        ("(1995) 2 SCALE 200", "1995 Scale (2) 200"),
        ("", "bail after AIR 1995 SC 2348"),
        ("", "section 302 of 1860"),
    ],
)
def test_a_typed_citation(usual, typed):
    assert typed_citation(typed) == usual


def cases_in(text, title=""):
    cases = {}
    for cited in cited_cases(text, [], title):
        cases.setdefault(cited.parallel, (cited.name, []))[1].append(cited.citation)
    return list(cases.values())


def test_cases_that_are_only_named():
    text = (
        "HILL TEA v. STATE\n\nSujata V. Manohar, J. They relied on Hari Singh v. State of Haryana and "
        "A.R. Antulay vs. R.S. Nayak2. Both bind us, as does Ram Lal & Ors. v. Sita Devi [(1981) 3 SCC 11]. "
        "In Ram Lal v. Sita (supra), as in Hill Tea Ltd. v. State, it was so."
    )
    assert cases_in(text, "HILL TEA v. STATE") == [
        ("Ram Lal & Ors. v. Sita Devi", ["(1981) 3 SCC 11"]),
        ("Hari Singh v. State of Haryana", [""]),
        ("A.R. Antulay v. R.S. Nayak", [""]),
    ]


def test_a_comma_joins_only_what_can_be_one_case():
    text = "See Ram v. Sita, AIR 1953 SC 244, [1953] SCR 773; AIR 1954 SC 1; (1981) 3 SCC 11."
    assert cases_in(text) == [
        ("Ram v. Sita", ["AIR 1953 SC 244", "[1953] SCR 773"]),
        ("", ["AIR 1954 SC 1"]),
        ("", ["(1981) 3 SCC 11"]),
    ]
