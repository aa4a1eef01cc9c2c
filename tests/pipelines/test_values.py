"""The values that pipelines and spiders give, as the store takes them."""

import json
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import attrs
import pytest
import scrapy
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.crawling.plain.items import given_page
from webmine.crawling.preparing import as_date, as_json


@dataclass
class Notice:
    url: str
    text: str
    office: str | None = None


@attrs.define
class Defined:
    url: str
    text: str
    office: str


class Loaded(scrapy.Item):
    url = scrapy.Field()
    text = scrapy.Field()
    office = scrapy.Field()


@pytest.mark.parametrize(
    "item",
    [
        {"url": "u", "text": "a\nb", "office": "Port"},
        {"url": "u", "text": "a\nb", "title": None, "fields": {"office": "Port"}},
        {"url": "u", "text": b"a\nb", "office": "Port"},
        Notice("u", "a\nb", "Port"),
        Defined("u", "a\nb", "Port"),
        Loaded(url=["u"], text=["a", "b"], office="Port"),
    ],
)
def test_any_type_of_item_gives_the_same_page(item):
    page = given_page(item)
    assert (page.url, page.values) == ("u", {"text": "a\nb", "fields": {"office": "Port"}})


@pytest.mark.parametrize("item", [{"url": "u"}, {"text": "a"}, {"url": "u", "html": None}, "text", None])
def test_other_items_are_not_pages(item):
    assert given_page(item) is None


@pytest.mark.parametrize(
    "value",
    [date(2020, 3, 31), datetime(2020, 3, 31, 9), "2020-03-31T09:00:00Z", "31/03/2020", "31 March 2020"],
)
def test_a_date_in_any_spelling(value):
    assert as_date(value) == date(2020, 3, 31)


@pytest.mark.parametrize("value", ["soon", "03/04/2020"])
def test_an_unclear_date_is_refused(value):
    with pytest.raises(ValueError, match="published must be a date"):
        as_date(value)


def test_fields_keep_what_json_can_hold():
    fields = {"n": 2, "price": Decimal("1.50"), "tags": ("a",), "by": Notice("u", "t")}
    assert as_json(fields) == {"n": 2, "price": "1.50", "tags": ["a"], "by": vars(Notice("u", "t"))}


LEAVES = st.one_of(st.floats(), st.text(st.sampled_from("a\0\ud800é")), st.dates(), st.binary(max_size=3))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(LEAVES, inner), max_leaves=6))
def test_any_field_can_be_stored_in_postgresql(value):
    assert b"\\u0000" not in json.dumps(as_json(value), allow_nan=False, ensure_ascii=False).encode()
