"""Filled forms, line numbers and turned pages."""

import random
from itertools import chain

import pytest

from tests.pages.pdf.test_columns import column, prose
from tests.pdfs import at, draw_form, draw_pdf, field
from webmine.pages.pdf.reader import read_pdf

LINES = prose(random.Random(1), 16, 60)
TURNS = {0: "", 90: "0 1 -1 0 842 0 cm ", 180: "-1 0 0 -1 595 842 cm ", 270: "0 -1 1 0 -247 595 cm "}


def text_of(*operators):
    return read_pdf(draw_pdf("".join(operators))).text


@pytest.mark.parametrize("rotate", TURNS)
@pytest.mark.parametrize("drawn", TURNS)
def test_lines_keep_their_order_however_the_page_is_turned(rotate, drawn):
    page = TURNS[drawn] + "".join(column(LINES, 50, 400))
    assert read_pdf(draw_pdf(page, rotate=rotate)).text == " ".join(LINES)


@pytest.mark.parametrize("x", [30, 540])
@pytest.mark.parametrize(("first", "step"), [(1, 1), (95, 1), (1, 5)])
@pytest.mark.parametrize("is_drawn_apart", [False, True])
def test_line_numbers_are_dropped(x, first, step, is_drawn_apart):
    texts = [*LINES[:3], "4 sheep and " + LINES[3][:45], *LINES[4:]]
    numbers = column([str(n) * (n % step == 0) for n in range(first, first + len(texts))], x)
    parts = numbers, column(texts, 70)
    assert (
        text_of(*chain(*(parts if is_drawn_apart else zip(*parts, strict=True)))).split()
        == " ".join(texts).split()
    )


def test_the_numbers_of_paragraphs_and_items_stay():
    numbers = [at(30, 120 + 48 * n, str(n + 1)) for n in range(4)]
    assert [word for word in text_of(*numbers, *column(LINES, 70)).split() if word.isdigit()] == list("1234")
    items = [f"Check the {part} before each sailing." for part in ("pump", "lamp", "rope", "horn")]
    assert "3 Check the rope" in text_of(*chain(*zip(column("1234", 30), column(items, 70), strict=True)))


def test_each_value_of_a_form_is_by_its_label():
    states = "/AP << /N << /Yes 4 0 R /Off 4 0 R >> >>"
    rows = [
        (at(50, 100, "Boat: ________"), field(86, 100, "/FT /Tx /V (Tern)")),
        (at(50, 130, "Port of call"), field(50, 148, "/FT /Tx /V <FEFF00D800790020>")),
        (at(70, 190, "Insured"), field(50, 190, f"/FT /Btn /V /Yes /AS /Yes {states}", 12)),
        (at(70, 210, "For hire"), field(50, 210, f"/FT /Btn /V /Off /AS /Off {states}", 12)),
        (
            at(50, 240, "Berth:"),
            field(92, 240, "/FT /Ch /Ff 131072 /V (n) /Opt [[(s) (South)] [(n) (North)]]"),
        ),
        (at(50, 270, "Days:"), field(86, 270, "/FT /Ch /Ff 2097152 /V [(Mo) (We)] /Opt [(Mo) (Tu) (We)]")),
        (at(50, 300, "Code:"), field(86, 300, "/FT /Tx /Ff 8192 /V (secret)")),
        ("", field(50, 330, "/FT /Tx /F 2 /V (hidden)")),
    ]
    labels, fields = zip(*rows, strict=True)
    lines = read_pdf(draw_form("".join(labels), fields)).text.replace("\t", " ").split("\n")
    assert list(filter(None, lines)) == [
        *["Boat: Tern", "Port of call Øy", "☒ Insured", "☐ For hire"],
        *["Berth: North", "Days: Mo, We", "Code:"],
    ]


@pytest.mark.parametrize(("case", "every"), [(str.upper, 1), (str.lower, 5)])
def test_line_numbers_beside_capitals_and_a_single_one(case, every):
    line = case("the tide had turned. We rowed on past the mill and")
    numbers = "".join(at(30, 100 + 14 * n, str(n)) for n in range(every, 8, every))
    page = numbers + "".join(at(70, 100 + 14 * n, line) for n in range(1, 8))
    assert read_pdf(draw_pdf(page)).text.split() == line.split() * 7


def test_a_value_goes_with_the_caption_under_its_box():
    fields = [field(50, 100, "/FT /Tx /V (Ann Lee)"), field(50, 140, "/FT /Tx /V (3 May)")]
    text = read_pdf(draw_form(at(50, 114, "Signed") + at(50, 154, "Date"), fields)).text
    assert text.split() == ["Signed", "Ann", "Lee", "Date", "3", "May"]
