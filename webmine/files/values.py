"""The type of a column whose values are written for people: numbers, prices, dates, yes and no.

A type is chosen for the whole column, since only the others tell whether "1.250" is over a thousand.
"""

import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache
from typing import Any, NamedTuple

_PYTHON_TYPES = {"text": str, "integer": int, "number": float, "date": date, "yes or no": bool}
_FITTING, _FITTING_PRICES = 0.8, 0.5  # the share of a column's values that must fit its type
_LONGEST = 60  # characters
_MOST_DIGITS = 15  # that a float or a spreadsheet keeps
_CODE_DIGITS = 7
_MOST_UNITS = 4

_AMOUNT = re.compile(
    r"(?P<before>\D{0,20}?)(?P<sign>[-−+]?)(?P<digits>\d(?:[\d.,'’ ]*\d)?)(?:[.,][-–—]{1,2}|/-)?"
    r"(?P<after>\D{0,24}| ?(?:/|out of) ?(?:5|10|100)\D{0,10})"
)
# A number with each decimal mark. Groups of two are Indian.
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?:\d+|(?!0)\d{{1,3}}([{other}'’ ])(?:(?:\d\d\1)*|(?:\d{{3}}\1)*)\d{{3}})(?:[{mark}]\d+)?"
    )
    for mark, other in (".,", ",.")
}
_DECIMAL_COMMA = "bg ca cs da de el es et fi fr hr hu id it lt lv nl no pl pt ro ru sk sl sr sv tr uk vi"
_NAMES_CODES = re.compile(
    r"(?:^|[\W_])(?:id|sku|isbn|issn|ean|gtin|upc|mpn|zip|pin|plz|ref|reference|tel|fax|mobile|ext|extension"
    r"|version|address|street|title|name|\w*code|\w*phone|telefon|\w*nummer)\d*\W*$|\w[\W_]+(?:number|no|nr)\W*$",
    re.I,
)
_DATE = re.compile(
    r"(?:[^\W\d]+\.?,? )?(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d? ?[-/.] ?\d\d? ?[-/.] ?\d{4}"
    r"|\d{4}年\d\d?月\d\d?日|(?:\d\d?(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?[^\s\d.,-]+\.?"
    r"|[^\W\d]+\.? \d\d?(?:st|nd|rd|th)?)"
    r",?[ -](?:de )?\d{4})(?:(?:T|,? (?:at |um )?)(?P<time>\d\d?:\d\d[\w:.+\- ]{0,20}))?"
)
_TRUTHS = dict.fromkeys(("yes", "y", "true", "ja", "oui", "sí", "sì", "sim", "да", "हाँ", "✓", "✔"), True)
_TRUTHS |= dict.fromkeys(("no", "n", "false", "nein", "non", "não", "nee", "нет", "नहीं", "✗", "✘"), False)
_POWERS = {"k": 3, "lakh": 5, "lakhs": 5, "m": 6, "mn": 6, "mio.": 6, "million": 6}  # of ten, after a price
_POWERS |= {"cr": 7, "crore": 7, "crores": 7, "bn": 9, "billion": 9}
_PLACEHOLDERS = frozenset(["-", "–", "—", "?", "n/a", "none", "null", "unknown", "tba", "tbc"])


class Typed(NamedTuple):
    value: Any = None
    currency: str | None = None
    unit: str | None = None
    time: str | None = None
    as_written: str | None = None  # of a value that does not fit


@dataclass(frozen=True)
class ColumnType:
    kind: str = "text"
    convention: str = ""  # the decimal mark, or the order of day and month
    beside: Sequence[str] = ()  # the parts of Typed that get columns of their own
    misfits: int = 0

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "number")

    def read(self, written: Any) -> Typed:
        if written is None or written == "":
            return Typed()
        text = as_text(written)
        if self.kind == "text":
            return Typed(text)
        found = None
        if self.is_number and (amount := _amount_of(written)):
            found = amount.typed(self.convention, int if self.kind == "integer" else float)
        elif self.kind == "date":
            found = _date_in(text, self.convention)
        elif self.kind == "yes or no" and text.casefold() in _TRUTHS:
            found = Typed(_TRUTHS[text.casefold()])
        return found or Typed(as_written=text)

    def columns(self, name: str, taken: Container[str] = ()) -> dict[str, type]:
        """Its own, and those beside it. `taken` has the table's other names, in lower case."""
        beside = (
            f"{name}{'.' if f'{name}_{part}'.casefold() in taken else '_'}{part}" for part in self.beside
        )
        return {name: _PYTHON_TYPES[self.kind]} | dict.fromkeys(beside, str)

    def cells(self, written: Any) -> list[Any]:
        """One for each of `columns`."""
        typed = self.read(written)
        return [typed.value, *(getattr(typed, part) for part in self.beside)]


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else str(value)


def infer_types(rows: Iterable[Mapping[str, Any]], language: str | None = None) -> dict[str, ColumnType]:
    """The type of each field that has a value. `language` decides what the values leave open.

    >>> types = infer_types([{"price": "1.429,50 €", "sku": "00703"}, {"price": "1.200 €", "sku": "12"}])
    >>> types["price"].cells("1.200 €"), types["sku"].kind
    ([1200.0, '€'], 'text')
    """
    columns: dict[str, Counter[Any]] = {}
    for row in rows:
        for name, value in row.items():
            if value is not None and value != "":
                is_scalar = type(value) in (int, float)
                value = value if is_scalar else as_text(value)[: _LONGEST + 1]
                columns.setdefault(name, Counter())[value] += 1
    amounts = {name: _amounts(name, values) for name, values in columns.items()}
    marks = {name: _decimal_marks(found) for name, found in amounts.items()}
    # Only a comma speaks for the other columns, as schema.org has a point whatever the page shows.
    has_comma = {","} in marks.values() or (
        language in _DECIMAL_COMMA.split() and {"."} not in marks.values()
    )
    types = {}
    for name, values in columns.items():
        if found := amounts[name]:
            is_price = any(amount.currency for amount in found)
            mark = (
                min(marks[name]) if len(marks[name]) == 1 else "," if has_comma else "" if is_price else "."
            )
            is_whole = not is_price and all(amount.is_whole(mark) for amount in found)
            guess = ColumnType("integer" if is_whole else "number", mark)
        elif _fits(values, _TRUTHS.__contains__):
            guess = ColumnType("yes or no")
        else:
            guess = _date_type(values, language)
        types[name] = _measured(guess, values)
    return types


def _fits(values: Counter[Any], test: Any, share: float = _FITTING) -> bool:
    texts = Counter[str]()
    for value, count in values.items():
        texts[str(value).casefold()] += count
    counted = [(text, count) for text, count in texts.items() if text not in _PLACEHOLDERS]
    fitting = sum(count for text, count in counted if test(text))
    return fitting > 0 and fitting >= share * sum(count for _, count in counted)


def _measured(guess: ColumnType, values: Counter[Any]) -> ColumnType:
    parts, misfits, counted = set[str](), 0, 0
    for value, count in values.items() if guess.kind != "text" else ():
        typed = guess.read(value)
        parts.update(part for part in Typed._fields[1:] if getattr(typed, part))
        misfits += count * bool(typed.as_written)
        counted += count * bool(typed.as_written and typed.as_written.casefold() not in _PLACEHOLDERS)
    if counted > values.total() * (1 - (_FITTING_PRICES if "currency" in parts else _FITTING)) + 1e-9:
        return ColumnType()
    return replace(guess, beside=[part for part in Typed._fields if part in parts], misfits=misfits)


class _Amount(NamedTuple):
    digits: str
    marks: str  # the decimal marks with which they are a number
    is_negative: bool = False
    currency: str | None = None
    unit: str | None = None

    def mark(self, usual: str) -> str:
        """With no usual mark, three digits after a point or a comma are thousands, as in a price."""
        return usual if usual and usual in self.marks else min(self.marks, key=self.digits.count)

    def is_whole(self, usual: str) -> bool:
        return self.mark(usual) not in self.digits

    def typed(self, usual: str, kind: type) -> Typed:
        from price_parser.parser import parse_number

        number = parse_number(re.sub("['’]", "", self.digits), self.mark(usual))
        power = _POWERS.get(self.unit.casefold(), 0) if self.currency and self.unit else 0
        number = number and number.scaleb(power) * (-1 if self.is_negative else 1)
        return Typed(kind(number), self.currency, None if power else self.unit)


def _amount_of(value: Any) -> _Amount | None:
    if type(value) in (int, float):
        digits = repr(abs(value)) if "e" not in repr(value) else f"{abs(value):.20f}"
        return _Amount(digits, ".", value < 0) if abs(value) < 10**_MOST_DIGITS else None
    return _amount_in(text) if len(text := as_text(value)) <= _LONGEST else None


@lru_cache(maxsize=4096)
def _amount_in(text: str) -> _Amount | None:
    if not (found := _AMOUNT.fullmatch(" ".join(text.split()))):
        return None
    before, sign, digits, after = found.groups()
    marks = "".join(mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits))
    if before.startswith(("-", "−")):
        before, sign = before[1:], "-"
    currency, unit = _currency_and_unit(before, after) if marks and (before or after) else (None, None)
    if not marks or (before and not currency) or len(re.sub(r"\D", "", digits)) > _MOST_DIGITS:
        return None
    is_code = re.match(r"0\d", digits) or (sign == "+" and len(digits) >= _CODE_DIGITS)
    return None if is_code and not currency else _Amount(digits, marks, sign in ("-", "−"), currency, unit)


@lru_cache(maxsize=1024)
def _currency_and_unit(before: str, after: str) -> tuple[str | None, str | None]:
    """The unit is all other words, such as "kg" or "a month"."""
    from price_parser.parser import extract_currency_symbol

    words = f"{before} {after}"
    symbol = (extract_currency_symbol(words, None) or "").strip()
    alone = rf"(?<![^\W\d]){re.escape(symbol)}(?:(?<=\w)\.)?\$?(?![^\W\d]|\.)"
    words, count = re.subn(alone, " ", words, count=1) if symbol else (words, 0)
    return symbol if count else None, " ".join(words.split()) or None


def _amounts(name: str, values: Counter[Any]) -> list[_Amount]:
    """Those of a column's values that are numbers. There are none if it is one of codes or of prose."""
    is_written = all(isinstance(value, str) for value in values)
    if is_written and _NAMES_CODES.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)):
        return []
    read = {value: _amount_of(value) for value in values}
    found = [amount for amount in read.values() if amount]
    if len({amount.unit for amount in found if amount.unit} - _POWERS.keys()) > _MOST_UNITS:
        return []
    if not is_written or any(amount.currency or amount.unit for amount in found):
        return found
    has_codes = any(not amount and re.fullmatch(r"[+(]?\d[\w ()/-]*", text) for text, amount in read.items())
    lengths = {
        len(digits) if digits.isdecimal() else 0 for a in found for digits in [a.digits.replace(" ", "")]
    }
    return [] if has_codes or (len(lengths) == 1 and min(lengths) >= _CODE_DIGITS) else found


def _decimal_marks(amounts: list[_Amount]) -> set[str]:
    prices = [amount for amount in amounts if amount.currency]
    return {amount.marks for amount in prices or amounts if len(amount.marks) == 1}


def _date_type(values: Counter[Any], language: str | None) -> ColumnType:
    if not _fits(values, lambda text: _DATE.fullmatch(text.upper()) or _DATE.fullmatch(text)):
        return ColumnType()
    from webmine.files.dates import read_date

    days = [found["day"] for value in values if (found := _DATE.fullmatch(str(value)))]
    orders = {order.value for day in days if (order := read_date(day).only_order)}
    is_dotted = not any(re.fullmatch(r"\d\d?[-/][\d/-]+", day) for day in days)
    if not orders and (language not in (None, "en") or is_dotted):
        orders = {"dmy"}
    return ColumnType("date", min(orders) if len(orders) == 1 else "")


@lru_cache(maxsize=4096)
def _date_in(text: str, order: str) -> Typed | None:
    from webmine.files.dates import DateOrder, read_date

    if not (found := _DATE.fullmatch(text)):
        return None
    day = read_date(found["day"]).in_order(DateOrder(order) if order else None)
    if not day and re.search(r"[^\W\d]", found["day"]):  # the month's name in another language
        moment = _any_language().get_date_data(found["day"]).date_obj
        day = moment and moment.date()
    return Typed(day, time=found["time"]) if day else None


@cache
def _any_language() -> Any:
    from dateparser.date import DateDataParser

    return DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
