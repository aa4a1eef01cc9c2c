import random

import pytest

from webmine.pages.document import Document
from webmine.pages.judgments.judgment import read_judgment
from webmine.pages.judgments.speakers import in_turns
from webmine.pages.pdf.reflow import paged_blocks
from webmine.store.packing import pack, unpack_outline
from webmine.text.blocks import to_text
from webmine.text.outline import outline_of
from webmine.text.passages import cut_passages

HEADER = "PETITIONER:\nRAO\nVs.\nRESPONDENT:\nDAS\nDATE OF JUDGMENT: 05/03/1996\nBENCH:\nSEN, A.\n"
HEADNOTE = "HELD: A tenant who pays the arrears at the first hearing cannot be evicted for that default."
SAID = [
    ("", "1", "1. The appellant took a shop on lease in 1970, and the landlord filed a suit for eviction."),
    ("", "2", "2. The suit was decreed in 1981, and the tenant preferred a revision."),
    (
        "lower court",
        "2",
        "The High Court held that a late deposit was no deposit. It found that the rent was due.",
    ),
    (
        "counsel",
        "3",
        "3. Learned counsel for the appellant submitted that the deposit was in time. He urged that the "
        "court was closed on the last day.",
    ),
    ("", "3", "We find force in this submission."),
    ("", "4", "4. Section 20 of the Act reads as under:"),
    (
        "quotation",
        "4",
        '"Where the tenant deposits the arrears, the court shall not pass a decree.\n\n'
        '5. Nothing in this section shall apply to a tenant who has built a house in the same city."',
    ),
    ("", "5", "5. In our view the High Court was wrong in holding that the tenant had lost this protection."),
    ("ruling", "6", "6. The appeal is allowed. There will be no order as to costs."),
]


def opinion():
    text, last = "", "1"
    for speaker, number, words in SAID:
        text += ("\n\n" if number != last or speaker == "quotation" else " ") + words
        last = number
    return text.strip()


def passages_of(text, pages=None):
    blocks = in_turns(paged_blocks(text, pages or {0: 0}), "")
    assert to_text(blocks) == text
    return cut_passages(text, unpack_outline(pack(outline_of(blocks))))


def test_passages_end_where_the_speaker_or_the_paragraph_changes():
    judgment = read_judgment(Document(f"{HEADER}HEADNOTE:\n{HEADNOTE}\nJUDGMENT:\n{opinion()}"))
    passages = cut_passages(judgment.text, unpack_outline(pack(judgment.outline)))
    assert [(each.speaker, each.paragraph, each.text) for each in passages] == [
        ("headnote", "", HEADNOTE),
        *SAID,
    ]


def test_other_pages_have_no_speaker():
    assert [each.speaker for each in cut_passages(opinion())] == [None]


QUOTED = '"' + "A tenant who has paid all that is due from him is not to be turned out of his home." + '"'


@pytest.mark.parametrize(
    ("lead", "speaker"),
    [
        ("In Rao v. Das this Court observed:", "quotation"),
        ("In Rao v. Das the Madras High Court held as follows:-", "quotation"),
        ("The learned Single Judge, in our view rightly, observed as under:", "lower court"),
        ("The landlord's letter reads thus:", ""),
    ],
)
def test_quoted_words_belong_to_their_source(lead, speaker):
    passages = passages_of(f"Leave granted.\n\n{lead}\n\n{QUOTED}\n\nWe have heard the parties.")
    assert [each.speaker for each in passages if QUOTED in each.text] == [speaker]
    assert passages[-1].speaker == ""


def test_a_quotation_that_is_never_closed_ends_with_its_paragraph():
    passages = passages_of(f"Section 3 reads thus:\n\n{QUOTED[:-1]}\n\nWe think that this is plain.")
    assert [each.speaker for each in passages] == ["", "quotation", ""]


def numbered(*numbers):
    return "\n\n".join(f"{number}. The shop stands at the corner of the market." for number in numbers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SEN, J.: " + numbered(1, 2, 3), " 1 2 3"),
        (numbered(1, 2, 3) + " The issues were:\n\n" + numbered(1, 2, 3, 4, 4, 5), "1 2 3 4 5"),
        (numbered(1, 2) + "\n\nIt is a small shop.\n\n" + numbered(4, 5), "1 2  4 5"),
        (numbered(1, 2) + "\n\nDAS, J.\n\n" + numbered(1, 2), "1 2 1 2"),
        ("The shop was let. " * 9 + "\n\n" + numbered(1, 2), " "),
    ],
    ids=["after a byline", "a list", "a lost number", "two opinions", "no numbering"],
)
def test_only_the_courts_own_numbers_count(text, expected):
    assert " ".join(each.paragraph for each in passages_of(text)) == expected


def test_a_new_page_does_not_cut_a_short_paragraph():
    text = numbered(1, 2, 3)
    passages = passages_of(text, {0: 0, 1: text.index("corner", text.index("2."))})
    assert [(each.paragraph, each.anchor) for each in passages] == [
        ("1", "page=1"),
        ("2", "page=1"),
        ("3", "page=2"),
    ]


def test_the_passages_of_any_text_hold_each_word_once():
    pieces = [words for _, _, words in SAID] + ['"', "”", ":", "7.", "HELD", "J.: 1.", "CIVIL JURISDICTION:"]
    for seed in range(40):
        rng = random.Random(seed)
        parts = rng.choices(pieces, k=rng.randint(1, 15))
        text = "".join(part + rng.choice([" ", "\n", "\n\n"]) for part in parts).strip()
        passages = passages_of(text, {0: 0, 1: text.rfind(" ", 0, rng.randrange(len(text))) + 1})
        assert [word for each in passages for word in each.text.split()] == text.split(), seed
