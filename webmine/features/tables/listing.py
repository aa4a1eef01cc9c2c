"""A listing as a table: its fields, with their types and the names that the user gave them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Self

from webmine.errors import InputError
from webmine.files.values import ColumnType, as_text
from webmine.files.writers import columns
from webmine.text.names import is_printable

ITEM_COLUMNS = columns("key url listed_on first_seen gone_at listing", {datetime: "first_seen gone_at"})
CHANGE_COLUMNS = columns(
    "key change field old new at old_as_written new_as_written url listing run",
    {object: "old new", datetime: "at", int: "run"},
)
_LONGEST_LABEL = 60


Starmap = Callable[[Callable[..., Any], Iterable[Any]], Iterable[Any]]  # that of itertools, or of a run


class Crawled(NamedTuple):
    """The run whose crawl has just ended."""

    run_id: int
    crawl_id: int
    round: int
    item_key: str | None = None


@dataclass
class Field:
    name: str  # as it was learnt
    type: ColumnType | None = None  # None while it has no value, or only repeats the item's `url`
    renamed: str = ""
    is_hidden: bool = False

    @property
    def label(self) -> str:
        return self.renamed or self.name


@dataclass
class Listing:
    id: int
    name: str
    fields: list[Field] = field(default_factory=list)
    learnt: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, row: Any) -> Self:
        fields = [Field(**one | {"type": one["type"] and ColumnType(**one["type"])}) for one in row.fields]
        return cls(row.id, row.name, fields, row.learnt)

    def as_row(self) -> dict[str, Any]:
        return {"name": self.name, "learnt": self.learnt, "fields": list(map(asdict, self.fields))}

    @property
    def shown(self) -> list[tuple[int, Field, ColumnType]]:
        """Each with its place among the fields."""
        return [(n, one, one.type) for n, one in enumerate(self.fields) if one.type and not one.is_hidden]

    def field_named(self, name: str) -> Field:
        return next((one for one in self.fields if one.name == name), Field(name))

    def title_of(self, written: Mapping[str, Any]) -> str:
        return as_text(written.get(self.learnt["title"], ""))

    def choose(self, labels: Sequence[str], hidden: Sequence[bool]) -> None:
        """Rename and hide the fields. An empty label gives a field its learnt name again."""
        for one, typed, is_hidden in zip(self.fields, labels, hidden, strict=True):
            label = " ".join(typed.split())
            if label != one.label and (len(label) > _LONGEST_LABEL or not is_printable(label or one.label)):
                raise InputError(f"A column's name has at most {_LONGEST_LABEL} printable characters.")
            one.renamed, one.is_hidden = "" if label == one.name else label, is_hidden
        taken = [*ITEM_COLUMNS, *(one.label.casefold() for _, one, _ in self.shown)]
        for _, one, _ in self.shown:
            if one.renamed and taken.count(one.label.casefold()) > 1:
                raise InputError(f"There is a column {one.label!r} already.", "Choose another name.")


class ItemTable:
    """The columns of one or more listings, side by side. Those of one name share a column."""

    def __init__(self, chosen: Sequence[Listing]) -> None:
        kinds: dict[str, set[str]] = {}
        for listing in chosen:
            for _, one, kind in listing.shown:
                kinds.setdefault(one.label.casefold(), set()).add(kind.kind)
        self.columns: dict[str, type] = {}
        self._parts: dict[int, list[tuple[str, ColumnType, list[str]]]] = {
            listing.id: [] for listing in chosen
        }
        spelled: dict[str, str] = {}
        for listing in chosen:
            labels = {one.label for _, one, _ in listing.shown}
            for _, one, kind in listing.shown:
                label = spelled.setdefault(one.label.casefold(), one.label)
                label = one.label if label in labels else label  # it may have both `Price` and `price`
                if kinds[label.casefold()] == {"integer", "number"}:
                    kind = ColumnType("number", kind.convention, kind.beside)
                elif len(kinds[label.casefold()]) > 1:
                    kind = ColumnType()
                own = kind.columns(f"fields.{label}" if label.casefold() in ITEM_COLUMNS else label, kinds)
                self.columns |= own
                self._parts[listing.id].append((one.name, kind, list(own)))

    def cells(self, listing_id: int, written: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, kind, headings in self._parts[listing_id]:
            yield from zip(headings, kind.cells(written.get(name)), strict=True)
