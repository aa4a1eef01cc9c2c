import random
from datetime import date

import pytest

from benchmarks.shops import CONVENTIONS
from webmine.files.values import infer_types


def typed(values, name="field", language=None):
    kind = infer_types([{name: value} for value in values], language)[name]
    return [cells[0] if len(cells := kind.cells(value)) == 1 else tuple(cells) for value in values]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1.429,50 €", "1.200 €", "9,- €"], [(1429.5, "€"), (1200, "€"), (9, "€")]),
        (["1.200 €", "45 €"], [(1200, "€"), (45, "€")]),
        (["₹1,25,000", "Rs.500", "Rs. 1,250/-"], [(125000, "₹"), (500, "Rs"), (1250, "Rs")]),
        (["$1,250", "-$3.5", "USD 7"], [(1250, "$"), (-3.5, "$"), (7, "USD")]),
        (["CHF 1'299.–", "1\u202f299,95 kr"], [(1299, "CHF"), (1299.95, "kr")]),
        (["1,429 €", "1,38 €"], [(1.429, "€"), (1.38, "€")]),
        (["£9 a month", "from £12"], [(9, "£", "a month"), (12, "£", "from")]),
        (["£9", "£12", "Ask us"], [(9, "£", None), (12, "£", None), (None, None, "Ask us")]),
        (["1,250 kg", "0,5 kg", "300 g"], [(1.25, "kg"), (0.5, "kg"), (300, "g")]),
        (["12%", "7.5 %"], [(12, "%"), (7.5, "%")]),
        (["4.5 out of 5", "3 out of 5"], [(4.5, "out of 5"), (3, "out of 5")]),
        (["1,250", "7", "0"], [1250, 7, 0]),
        (["1.250", "7"], [1.25, 7]),
        ([1.125, 2, "3"], [1.125, 2, 3]),
        (["3", "n/a"], [(3, None), (None, "n/a")]),
        (["Yes", "no", True], [True, False, True]),
        (["03/04/2024", "25/04/2024"], [date(2024, 4, 3), date(2024, 4, 25)]),
        (["03/04/2024", "04/25/2024"], [date(2024, 3, 4), date(2024, 4, 25)]),
        (
            ["03.04.2024", "3. März 2024", "Mar 5, 2024"],
            [date(2024, 4, 3), date(2024, 3, 3), date(2024, 3, 5)],
        ),
        (["5 października 2024"], [date(2024, 10, 5)]),
        (["2024-03-12T22:30:00-08:00"], [(date(2024, 3, 12), "22:30:00-08:00")]),
    ],
)
def test_a_column_is_typed_by_all_its_values(values, expected):
    assert typed(values) == expected


@pytest.mark.parametrize(
    "values",
    [
        ["00703", *map(str, range(10700, 10720))],
        ["+44 20 7946 0958", "+441632960001"],
        ["9876543210", "9123456780"],
        ["555 123 456", "555 654 321"],
        ["555-0100", "(020) 7946 0958"],
        ["12345678901234567890", "1"],
        ["1.2.10", "2.0.1"],
        ["03/04/2024", "05/06/2024"],
        ["Room 101", "Room 102"],
        ["AB-123", "AB-124"],
        ["3 Men", "4 Weddings", "12 Monkeys", "7 Samurai", "39 Steps"],
        ["12", "many", "few"],
    ],
)
def test_codes_and_doubtful_values_stay_text(values):
    assert typed(values) == values


@pytest.mark.parametrize("name", ["SKU", "postcode", "Phone", "case_number", "productId", "Order no."])
def test_a_name_tells_a_code(name):
    assert typed(["10703", "12"], name) == ["10703", "12"]


def test_the_page_decides_what_a_column_leaves_open():
    assert typed(["1.250 km"], language="de") == [(1250, "km")]
    assert typed(["03/04/2024"], language="fr") == [date(2024, 4, 3)]
    types = infer_types([{"price": "9,50 €", "stock": "1.250"}])
    assert types["stock"].cells("1.250") == [1250]


@pytest.mark.parametrize("write", CONVENTIONS.values())
def test_any_price_is_read_back(write):
    chance = random.Random(1)
    for _ in range(200):
        amounts = [chance.randrange(10 ** chance.randint(1, 10)) / chance.choice([1, 100]) for _ in range(3)]
        assert [cells[0] for cells in typed(list(map(write, amounts)))] == amounts


def test_no_value_is_lost_or_raises():
    chance = random.Random(2)
    pieces = ["1", "25", "000", ".", ",", " ", "€", "Rs", "-", "/", "2024", "kg", "yes", "٣", "²", "'", "e9"]
    for _ in range(1500):
        values = ["".join(chance.choices(pieces, k=chance.randint(1, 4))) for _ in range(2)] + [1e300][
            : chance.randint(0, 1)
        ]
        kind = infer_types([{"a": value} for value in values])["a"]
        for value in values:
            read = kind.read(value)
            assert read.value is not None or (read.as_written == str(value) and "as_written" in kind.beside)
