"""Fields by selector, and from schema.org."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.errors import InputError
from webmine.pages.metadata.fields import read_fields
from webmine.pages.reading import read_page
from webmine.pages.sources import ReadingOptions, read_source

PAGE = b"""<meta name=court content=High><h1>Roy <i>v</i>.<br>State<script>x</script></h1>
<ul><li>Tax</li><li>Salt</li></ul><a href="/1.pdf">PDF</a>"""


def fields_file(tmp_path, text):
    (path := tmp_path / "fields.toml").write_text(text, newline="")
    return read_fields(path)


def linked(data):
    return read_page(f'<script type="application/ld+json">{json.dumps(data)}</script><p>Words').fields


def test_selected_fields_are_read_and_can_be_read_again(tmp_path):
    text = """[fields]\r\ncase = “h1”\r\ntags = "//li"\r\ncourt = 'meta[name="court"]'\r\n"""
    text += 'file = "a::attr(href)"\nn = "count(//li)"\nnone = "b"\nodd = "//li[nosuch()]"'
    options = ReadingOptions(fields=fields_file(tmp_path, text))

    found = read_source(PAGE, "", "text/html", options).fields

    assert found == {
        "case": "Roy v. State",
        "tags": ["Tax", "Salt"],
        "court": "High",
        "file": "/1.pdf",
        "n": "2",
    }
    assert ReadingOptions.from_json(json.loads(json.dumps(options.as_json()))) == options


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('judge = "p["', "'judge' must be a CSS or XPath"),
        ("a = .b", "line 1"),
        ("a = 3", "in quotes"),
        ("", "no field"),
    ],
)
def test_a_bad_file_of_fields_names_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        fields_file(tmp_path, text)


def test_a_graph_with_references():
    graph = [
        {"@type": "WebSite", "publisher": "The host"},
        {"@type": "Article", "author": [{"@id": "#roy"}, "B. O&#39;Neil"], "comment": {"author": "A reader"}},
        {"@type": "Person", "@id": "#roy", "name": "A. Roy"},
    ]
    assert linked({"@graph": graph}) == {"author": "A. Roy; B. O'Neil"}


def test_a_product_has_a_price_and_a_list_of_products_has_none():
    offer = {"price": "9.50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    product = {"@type": "Product", "offers": [offer]}
    review = {"@type": "Review", "author": "A buyer"}
    assert linked([product, review]) == {"price": "9.50", "currency": "EUR", "availability": "InStock"}
    assert "price" not in linked([product, {"@type": "Product", "offers": {"price": 3}}])


def test_microdata():
    html = """<div itemscope itemtype="https://schema.org/Book"><a itemprop=author href=/roy>A. Roy</a>
    <p itemprop=offers itemscope><span itemprop=price content="9.50">€9,50</span></p>
    <p itemprop=review itemscope><span itemprop=author>A buyer</span></p></div>"""
    assert read_page(html).fields == {"author": "A. Roy", "price": "9.50"}


KEYS = st.sampled_from(["@type", "@id", "@graph", "author", "name", "offers", "price", "mainEntity"])
LEAVES = st.none() | st.booleans() | st.integers() | KEYS


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=10))
def test_linked_data_of_any_shape_gives_only_text(data):
    for value in linked(data).values():
        assert value and all(isinstance(each, str) for each in value)
