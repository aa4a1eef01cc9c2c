import random
from itertools import chain

import pytest

from tests.pages.pdf.test_columns import ORDERS, column, prose
from tests.pdfs import at, draw_pdf, rule
from webmine.pages.pdf.reader import read_pdf
from webmine.text.blocks import BlockKind

CELLS = ["Ferry", "12", "Stone quay", "1,204.5", "Sheep and carts", "Oban"]
BEFORE, AFTER = "The company gave out these sailings for the winter months.", "None runs in fog."


def tables_of(*operators):
    blocks = read_pdf(draw_pdf("".join(operators))).blocks
    return [
        [row.split("\t") for row in each.text.split("\n")] for each in blocks if each.kind == BlockKind.TABLE
    ]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("is_ruled", [False, True])
def test_rows_in_any_order_of_drawing(order, is_ruled):
    for seed in range(6):
        generator = random.Random(seed)
        places, height = [50, 170, 290, 410][: generator.randint(2, 4)], generator.randint(4, 9)
        rows = [[f"Run {n}", *generator.choices(CELLS, k=len(places) - 1)] for n in range(height)]
        columns = [column(texts, x) for texts, x in zip(zip(*rows, strict=True), places, strict=True)]
        rules = [rule(45, 111 + 12 * n, places[-1] + 115, 111 + 12 * n) for n in range(height + 1)]
        rules += [rule(x - 5, 111, x - 5, 111 + 12 * height) for x in (*places, places[-1] + 120)]
        drawn = [
            at(50, 90, BEFORE),
            at(50, 260, AFTER),
            *ORDERS[order](columns, generator),
            *rules * is_ruled,
        ]
        table = "\n".join(map("\t".join, rows))
        assert read_pdf(draw_pdf("".join(drawn))).text == f"{BEFORE}\n\n{table}\n\n{AFTER}", seed


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize("sinking", [0, 0.5, 1])
def test_wrapped_and_empty_cells_stay_in_their_row(padding, sinking):
    rows = [[["Boat"], ["Seats"], ["Remarks"]], [["Tern"], ["8"], ["Goes out only", "at high water"]]]
    rows += [[["Maid of the", "western isles"], [], ["Laid up"]], [["Puffin"], ["40"], ["New"]]]
    drawn, y = [], 100
    for row in rows:
        tallest = max(map(len, row))
        for cell, x in zip(row, (50, 170, 250), strict=True):
            drawn += column(cell, x, y + 12 * sinking * (tallest - len(cell)))
        y += 12 * tallest + padding
    assert tables_of(*drawn) == [[[" ".join(cell) for cell in row] for row in rows]]


def test_a_table_within_a_column_of_prose():
    generator, rows = random.Random(1), [["Tern", "8"], ["Puffin", "40"], ["Skua", "12"]]
    cells = [
        at(50, 250 + 12 * n, name) + at(200, 250 + 12 * n, seats) for n, (name, seats) in enumerate(rows)
    ]
    left = [*column(prose(generator, 10, 40), 50), *cells, *column(prose(generator, 10, 40), 50, 300)]
    assert tables_of(*left, *column(prose(generator, 25, 40), 310)) == [rows]


def test_a_header_that_each_page_repeats_is_kept():
    pages = [[("Year", "Trips"), *((f"19{page}{n}", f"{n}0") for n in range(4))] for page in (5, 6)]
    drawn = ["".join(chain(*map(column, zip(*rows, strict=True), (50, 200)))) for rows in pages]
    assert read_pdf(draw_pdf(*drawn)).text.split() == list(chain(*chain(*pages)))


@pytest.mark.parametrize("marks", [["1.", "2.", "3.", "4."], ["•"] * 4, ["(a)", "(b)", "(c)", "(d)"]])
def test_a_list_is_no_table(marks):
    assert not tables_of(*column(marks, 50), *column(["Tern", "Puffin", "Skua", "Eider"], 90))


def test_justified_text_is_no_table():
    lines = [
        "sub-section   (2)   shall   be",
        "conclusive  proof   of matters",
        "stated      there   and   then",
    ]
    assert not tables_of(*column(lines, 50))


@pytest.mark.parametrize("step", [16, 48])
def test_rows_of_small_letters_and_rows_far_apart(step):
    rows = [["Boat", "Fee"], ["dinghy", "free"], ["ketch", "twelve pounds"], ["barge", "on request"]]
    cells = (at(50 + 150 * x, 120 + step * y, row[x]) for x in (0, 1) for y, row in enumerate(rows))
    assert tables_of(*cells) == [rows]
