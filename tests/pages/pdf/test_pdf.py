import random
from datetime import date

import pytest

from tests.pdfs import at, draw_pdf, make_pdf
from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf import reader
from webmine.pages.pdf.reader import read_pdf
from webmine.pages.pdf.reflow import paragraphs, typed_lines

BEES = "Bees fly from the hive at dawn and come home heavy with pollen when the sun is high. " * 3
WASPS = "Wasps build nests of paper under the roof, and they hunt other insects for their young. " * 2


def refusal(data):
    with pytest.raises(NotRead) as caught:
        read_pdf(data)
    return caught.value


def test_wrapped_lines_become_paragraphs():
    document = read_pdf(make_pdf([f"Garden insects\n\n{BEES}\n\n{WASPS}"]))
    assert [segment.text for segment in document.segments] == ["Garden insects", BEES.strip(), WASPS.strip()]
    assert document.title == "Garden insects"


def test_a_sentence_runs_over_running_headers_and_page_numbers():
    bodies = ["The keeper lifted the lid of the hive and", "found the queen.", "She was laying."]
    pages = [f"Hive Monthly, sheet {n}\n\n{body}\n\n- {n} -" for n, body in enumerate(bodies, 1)]
    text = read_pdf(make_pdf(pages)).text
    assert text == "The keeper lifted the lid of the hive and found the queen.\n\nShe was laying."


@pytest.mark.parametrize("page", [BEES + WASPS, "Bees sting.", "Bees"])
def test_identical_pages_keep_their_text(page):
    assert read_pdf(make_pdf([page] * 6)).text.split() == page.split() * 6


@pytest.mark.parametrize(
    ("printed", "word"),
    [
        ("a grant from the govern-\nment paid for it", "government"),
        ("a well-known and well-\nknown keeper", "and well-known"),
        ("the queen of the hive is a queen-\nbee, and no other bee is", "queen-bee"),
        ("the hives were all counted again in mid-\nMarch of that year", "mid-March"),
        ("the mill is a well-\nknown sight", "well-known"),
        ("they came to see the ma-\nchinery of the mill", "machinery"),
        ("the rules made there-\nunder and the Act", "thereunder"),
        ("it is the subject-\nmatter of the suit", "subject-matter"),
        ("the land of his son-in-\nlaw", "son-in-law"),
        ("the wheel can-\nnot turn", "cannot"),
        ("il est parti, et pour-\ntant elle tourne", "pourtant"),
    ],
)
def test_words_broken_at_a_line_end(printed, word):
    assert word in read_pdf(make_pdf([printed])).text


def test_junk_before_the_file():
    assert read_pdf(b"\r\n" * 2000 + make_pdf([BEES])).text == BEES.strip()


def test_the_day_of_making_is_not_the_day_of_publication():
    document = read_pdf(make_pdf([BEES], {"Title": "On bees", "CreationDate": "D:20200131120000Z"}))
    assert (document.title, document.published) == ("On bees", None)


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("March 4, 1998", date(1998, 3, 4)),
        ("Paris, 4 mars 1998", date(1998, 3, 4)),
        ("(Received 2 May 1997; published 4 March 1998)", date(1998, 3, 4)),
        ("The swarm left on 4 March 1998.", None),
        ("2 May 1997\n4 March 1998", None),
    ],
)
def test_the_date_that_the_first_page_prints(line, day):
    assert read_pdf(make_pdf([f"On bees\n{line}\n\n{BEES}"], {"CreationDate": "D:20200131"})).published == day


def test_accents_drawn_over_their_letters():
    page = (
        at(50, 50, "Poincar")
        + at(92, 50, "´")
        + at(92, 50, "e et G")
        + at(128, 50, "¨")
        + at(128, 50, "odel, gar")
    )
    page += at(182, 50, "¸") + at(182, 50, "con ") + at(206, 47, "´") + at(206, 50, "Ecole `ls` x^y")
    assert read_pdf(draw_pdf(page)).text == "Poincaré et Gödel, garçon École `ls` x^y"


def test_the_blocks_say_where_each_page_begins():
    document = read_pdf(make_pdf([BEES, "", WASPS]))
    starts = [(block.anchor, block.text[:5]) for block in document.blocks]
    assert starts == [("page=1", "Bees "), ("page=3", "Wasps")]


@pytest.mark.parametrize(
    "info",
    [
        {"Title": "Microsoft Word - draft", "CreationDate": "D:19700101"},
        {"Title": "final_v2.docx", "CreationDate": "D:20201399"},
        {"Title": "untitled", "CreationDate": "D:20200131", "Producer": "Paper Capture"},
    ],
)
def test_untrustworthy_title_and_date(info):
    document = read_pdf(make_pdf([BEES], info))
    assert (document.title, document.published) == ("", None)


def test_no_text_layer():
    assert refusal(make_pdf(["", ""])).outcome == Outcome.SCAN


@pytest.mark.parametrize("data", [b"", b"<html>", make_pdf([BEES])[:200]])
def test_broken_files(data):
    assert refusal(data).outcome == Outcome.UNREADABLE


def test_encrypted_file():
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /Root"
    assert "encrypted" in str(refusal(make_pdf([BEES]).replace(b"/Root", lock.encode())))


def test_page_limit():
    assert refusal(make_pdf([""] * (reader.MAX_PAGES + 1))).outcome == Outcome.TOO_LARGE


def test_damaged_files_are_read_or_refused():
    generator = random.Random(1)
    for _ in range(200):
        data = bytearray(make_pdf([BEES, WASPS], {"Title": "On bees"}))
        for _ in range(generator.randint(1, 12)):
            data[generator.randrange(len(data))] = generator.choice(b"0123456789abcdef <>/\xff")
        try:
            text = read_pdf(bytes(data)).text
        except NotRead as error:
            assert error.outcome in (Outcome.UNREADABLE, Outcome.SCAN)
        else:
            assert text.replace("\n", "").isprintable()


def test_reflowing_keeps_every_letter_in_order():
    generator = random.Random(2)
    pieces = ["bee", "Hive", "WAX", "comb.", "(a)", "é", "-", " ", " ", " ", " ", "\n", "\n\n", "\t"]
    for _ in range(300):
        text = "".join(generator.choices(pieces, k=generator.randrange(120)))
        joined = "".join(paragraphs(typed_lines(text)))
        assert list(filter(str.isalpha, joined)) == list(filter(str.isalpha, text))
