"""Records arranged as tables that a person can read."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from sqlalchemy import Row

from webmine.files.writers import Rows, Table, columns
from webmine.pages.document import Record, as_dict
from webmine.toolkit.layout import is_web_address

COLUMNS = columns("url region position text fields", {int: "region position", dict: "fields"})
SHOWN_RECORDS = 500  # in one table
_TEXT = "text"  # the column of records that have no fields
_LINK = "link"
_SHORT, _LONG = 16, 60  # mean characters of a column's values
_LEAST_FOR_CONSTANTS = 4  # rows
_RARE = 0.25  # a field that a smaller share of the records has gets no column
_ADDRESS_NAME = re.compile(r"(?:image|(?:.+ )?link)(?: \d+)?")  # in a saved page, these may be relative
_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,]* ?[^\w\s]?")


class ShownColumn(NamedTuple):
    name: str
    shape: str  # "number", "short", "medium" or "long"
    link: str | None  # the column of addresses that its texts lead to

    def address_in(self, fields: dict[str, str]) -> str | None:
        address = fields.get(self.link or "", "")
        return address if self.link and fields.get(self.name) and is_web_address(address) else None


@dataclass
class RecordTable:
    names: tuple[str, ...]
    rows: list[tuple[Row[Any], Record]]  # each with its page

    @cached_property
    def shown(self) -> list[tuple[Row[Any], dict[str, str]]]:
        return [(page, record.fields or {_TEXT: record.text}) for page, record in self.rows[:SHOWN_RECORDS]]

    @cached_property
    def constants(self) -> dict[str, str]:
        """What every record says alike, such as a button's label. It is shown once, above the table."""
        if len(self.rows) < _LEAST_FOR_CONSTANTS:
            return {}
        first = self.rows[0][1].fields
        alike = {
            name: value
            for name, value in first.items()
            if name not in self._addresses and all(r.fields.get(name) == value for _, r in self.rows)
        }
        return alike if len(alike) + len(self._addresses) < len(self.names) else {}

    @cached_property
    def columns(self) -> list[ShownColumn]:
        """The columns of text that many records fill. An address that belongs to one becomes its link."""
        texts = [name for name in self._values if name not in self._addresses and name not in self.constants]
        names = [name for name in texts if len(self._values[name]) >= _RARE * len(self.shown)] or texts
        links = {name: f"{name} {_LINK}" for name in names if f"{name} {_LINK}" in self._addresses}
        if titles := [name for name in names if name.endswith("title")]:
            links.setdefault(titles[0], _LINK)
        return [ShownColumn(name, _shape(self._values[name]), links.get(name)) for name in names]

    def rest(self, fields: dict[str, str]) -> list[tuple[str, str]]:
        """The names and values of a record that are in no column: its other addresses and rare fields."""
        placed = {*self.constants, *(column.name for column in self.columns)}
        placed |= {column.link for column in self.columns if column.link and column.address_in(fields)}
        return [(name, value) for name, value in fields.items() if value and name not in placed]

    @cached_property
    def has_rest(self) -> bool:
        return any(self.rest(fields) for _, fields in self.shown)

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        found = {n: [fields[n] for _, fields in self.shown if fields.get(n)] for n in (*self.names, _TEXT)}
        return {name: values for name, values in found.items() if values}

    @cached_property
    def _addresses(self) -> list[str]:
        return [
            name
            for name, values in self._values.items()
            if _ADDRESS_NAME.fullmatch(name) or all(" " not in v and is_web_address(v) for v in values)
        ]


def record_tables(by_page: Iterable[tuple[Row[Any], list[Record]]]) -> list[RecordTable]:
    """Regions with the same columns, such as the pages of one listing, share a table."""
    tables: dict[tuple[str, ...], list[tuple[Row[Any], Record]]] = defaultdict(list)
    for page, found in by_page:
        regions = defaultdict(list)
        for record in found:
            regions[record.region].append(record)
        for region in regions.values():
            names = tuple(dict.fromkeys(name for record in region for name in record.fields))
            tables[names] += [(page, record) for record in region]
    return [RecordTable(names, rows) for names, rows in tables.items()]


def record_rows(by_url: Iterable[tuple[str, list[Record]]]) -> Rows:
    for url, records in by_url:
        for position, record in enumerate(records, 1):
            yield {"url": url, "position": position, **as_dict(record)}


def records_to_write(by_url: list[tuple[str, list[Record]]]) -> Table:
    """The exported table, for records that are at hand."""
    rows = list(record_rows(by_url))
    return Table("records", COLUMNS, lambda: rows, lambda: rows)


def _shape(values: list[str]) -> str:
    length = fmean(map(len, values))
    if max(map(len, values)) <= 2 * _SHORT and length <= _SHORT:
        return "number" if all(map(_NUMBER.fullmatch, values)) else "short"
    return "long" if length > _LONG else "medium"
