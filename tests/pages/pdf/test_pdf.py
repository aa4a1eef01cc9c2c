import random
from datetime import date

import pytest

from tests.pdfs import make_pdf
from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf import text_layer
from webmine.pages.pdf.reflow import paragraphs, typed_lines
from webmine.pages.pdf.text_layer import read_pdf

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
    ],
)
def test_words_broken_at_a_line_end(printed, word):
    assert word in read_pdf(make_pdf([printed])).text


def test_junk_before_the_file():
    assert read_pdf(b"\r\n" * 2000 + make_pdf([BEES])).text == BEES.strip()


def test_stated_title_and_date():
    document = read_pdf(make_pdf([BEES], {"Title": "On bees", "CreationDate": "D:20200131120000Z"}))
    assert (document.title, document.published) == ("On bees", date(2020, 1, 31))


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
    assert refusal(make_pdf([""] * (text_layer.MAX_PAGES + 1))).outcome == Outcome.TOO_LARGE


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
