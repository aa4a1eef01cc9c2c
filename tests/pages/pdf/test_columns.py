import random
import textwrap
from itertools import chain, zip_longest

import pytest

from tests.pdfs import at, draw_pdf
from webmine.pages.pdf.reader import read_pdf

WORDS = "the ferry leaves from a stone quay when tide and wind allow carrying sheep to an island"
TITLE = "The ferries of the western sound and their crews"


def prose(generator, lines, width):
    return textwrap.wrap(" ".join(generator.choices(WORDS.split(), k=12 * lines)), width)[:lines]


def column(lines, x, top=120):
    return [at(x, top + 12 * row, line) for row, line in enumerate(lines)]


def words_of(*operators):
    return read_pdf(draw_pdf("".join(operators))).text.split()


ORDERS = {
    "by columns": lambda columns, _: chain(*columns),
    "last column first": lambda columns, _: chain(*reversed(columns)),
    "by rows": lambda columns, _: chain(*zip_longest(*columns, fillvalue="")),
    "by rows from the right": lambda columns, _: chain(*zip_longest(*reversed(columns), fillvalue="")),
    "from the bottom": lambda columns, _: reversed(list(chain(*columns))),
    "shuffled": lambda columns, generator: generator.sample(list(chain(*columns)), sum(map(len, columns))),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("places", "width"), [((50, 310), 40), ((40, 220, 400), 27)])
@pytest.mark.slow
def test_columns_are_read_in_turn_under_their_title_and_above_their_footnotes(order, places, width):
    for seed in range(8):
        generator = random.Random(seed)
        length = generator.randint(6, 45)
        texts = [
            prose(generator, length - (x == places[-1]) * generator.randint(0, 2), width) for x in places
        ]
        drawn = list(ORDERS[order]([column(*pair) for pair in zip(texts, places, strict=True)], generator))
        extras = [at(80, 70, TITLE, 14), at(places[0], 780, "1 Not in winter.", 8)]
        found = words_of(*(drawn + extras if seed % 2 else extras + drawn))
        assert found == " ".join([TITLE, *chain(*texts), "1 Not in winter."]).split(), seed


def test_a_row_drawn_as_one_string():
    generator = random.Random(1)
    left, right = prose(generator, 12, 38), prose(generator, 12, 38)
    rows = [f"{first:42}{second}" for first, second in zip(left, right, strict=True)]
    assert words_of(*column(rows, 50)) == " ".join(left + right).split()


def test_a_heading_starts_new_columns():
    generator = random.Random(2)
    texts = [prose(generator, 12, 40) for _ in range(4)]
    upper = ORDERS["by rows"]([column(texts[0], 50), column(texts[1], 310)], None)
    lower = ORDERS["by rows"]([column(texts[2], 50, 320), column(texts[3], 310, 320)], None)
    expected = " ".join([*texts[0], *texts[1], "Fares", *texts[2], *texts[3]])
    assert words_of(*upper, at(50, 290, "Fares", 14), *lower) == expected.split()


@pytest.mark.parametrize(
    "cells",
    [
        ("Ferry {} of the morning service", "Leaves the quay at half past {}"),
        ("ferry {}", "{}.50"),
        ("Ferry {} of the morning service", "takes sheep and up to {} people"),
    ],
)
@pytest.mark.parametrize("under_columns", [False, True])
def test_a_table_is_read_by_rows(cells, under_columns):
    generator = random.Random(3)
    texts = [prose(generator, 14 * under_columns, 40) for _ in range(2)]
    rows = [[cell.format(number) for cell in cells] for number in range(8)]
    table = [at(50, 330 + 12 * n, row[0]) + at(310, 330 + 12 * n, row[1]) for n, row in enumerate(rows)]
    found = words_of(*ORDERS["by rows"]([column(texts[0], 50), column(texts[1], 310)], None), *table)
    assert found == " ".join(chain(*texts, *rows)).split()


def test_a_table_of_paragraphs_is_read_by_cells():
    generator = random.Random(4)
    cells = [prose(generator, 4, 40) for _ in range(8)]
    drawn = [column(cell, 310 if n % 2 else 50, 120 + 54 * (n // 2)) for n, cell in enumerate(cells)]
    assert words_of(*chain(*drawn)) == " ".join(chain(*cells)).split()
