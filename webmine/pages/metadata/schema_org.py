"""The author, price and the like that a page declares in schema.org's terms, as JSON-LD or microdata."""

import json
from collections.abc import Iterator
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webmine.pages.markup.dom import Dom
from webmine.pages.metadata.head import Head

Item = dict[str, Any]
# Each field, and the paths of properties that may lead to it.
_PATHS = {
    "author": ["author", "creator"],
    "publisher": ["publisher"],
    "section": ["articleSection"],
    "price": ["offers price", "offers lowPrice", "offers priceSpecification price", "price"],
    "currency": ["offers priceCurrency", "offers priceSpecification priceCurrency", "priceCurrency"],
    "availability": ["offers availability", "availability"],
    "brand": ["brand"],
    "sku": ["sku"],
    "isbn": ["isbn"],
    "rating": ["aggregateRating ratingValue", "reviewRating ratingValue"],
    "rating_count": ["aggregateRating ratingCount", "aggregateRating reviewCount"],
    "start_date": ["startDate"],
    "location": ["location"],
}
SCHEMA_FIELDS = frozenset(_PATHS)
_PROPERTIES = {name for paths in _PATHS.values() for path in paths for name in path.split()}
_FIRST_STEPS = {path.split()[0] for paths in _PATHS.values() for path in paths}
_PROPERTIES |= {"name", "mainEntity"}
# What describes the site or a part of the page, and so says nothing of the page's subject.
_BESIDE_THE_SUBJECT = {"WebSite", "Organization", "Person", "BreadcrumbList", "ImageObject", "Comment"}
_MOST_PROPERTIES = 1000
_MOST_VALUES = 50
_LONGEST_VALUE = 200


def schema_fields(dom: Dom, head: Head) -> dict[str, str | list[str]]:
    """A field on which the page's items disagree, as in a list of products, is left out."""
    items = [item for data in head.linked_data for item in _linked_items(data)]
    # Searching the tree is costly, and few pages have a property of use.
    has_microdata = not _FIRST_STEPS.isdisjoint([*" ".join(dom.roles.values()).split(), *head.itemprops])
    return _fields_of(_microdata_items(dom.tree) if has_microdata else []) | _fields_of(items)


def _fields_of(items: list[Item]) -> dict[str, str | list[str]]:
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    items = items + [
        main for item in items for main in _listed(item.get("mainEntity")) if isinstance(main, dict)
    ]
    subjects = [item for item in items if _types(item).isdisjoint(_BESIDE_THE_SUBJECT)]
    # A review beside a product is not the page's, and the page as such only counts when nothing else does.
    subjects = [item for item in subjects if "Review" not in _types(item)] or subjects
    wholes = [item for item in subjects if any(name.endswith("Page") for name in _types(item))]
    parts = [item for item in subjects if not any(name.endswith("Page") for name in _types(item))]
    fields: dict[str, str | list[str]] = {}
    declared = set().union(*subjects)
    for name, all_paths in _PATHS.items() if subjects else ():
        if not (paths := [path for path in all_paths if path.partition(" ")[0] in declared]):
            continue
        answers = _answers(parts, paths, by_id) or _answers(wholes, paths, by_id)
        if len(answers) == 1:
            values = answers.pop()
            fields[name] = values[0] if len(values) == 1 else list(values)
    if "price" not in fields:
        fields.pop("currency", None)
    return fields


def _answers(items: list[Item], paths: list[str], by_id: dict[str, Item]) -> set[tuple[str, ...]]:
    answers = (next(filter(None, (_values(item, path, by_id) for path in paths)), ()) for item in items)
    return set(filter(None, answers))


def _values(item: Item, path: str, by_id: dict[str, Item]) -> tuple[str, ...]:
    found: list[Any] = [item]
    for name in path.split():
        found = [value for each in found if isinstance(each, dict) for value in _listed(each.get(name))]
        found = [_resolved(value, by_id) for value in found[:_MOST_VALUES]]
    return tuple(dict.fromkeys(filter(None, map(_text, found))))


def _resolved(value: Any, by_id: dict[str, Item]) -> Any:
    is_reference = isinstance(value, dict) and isinstance(value.get("@id"), str) and "name" not in value
    return by_id.get(value["@id"], value) if is_reference else value


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = next(iter(_listed(value.get("name") or value.get("@value"))), None)
    if not isinstance(value, str):
        return ""
    text = " ".join(unescape(unescape(value)).split())  # shops often escape twice
    if text.startswith(("http://", "https://")):
        return text.partition("schema.org/")[2]  # such as InStock; any other address is no name
    return text if len(text) <= _LONGEST_VALUE else ""


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _types(item: Item) -> set[str]:
    return {name.rpartition("/")[2] for name in _listed(item.get("@type")) if isinstance(name, str)}


def _linked_items(data: str) -> Iterator[Item]:
    try:
        parsed = json.loads(data.strip().rstrip(";"), strict=False, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return
    for item in _listed(parsed):
        if isinstance(item, dict):
            yield from (each for each in [item, *_listed(item.get("@graph"))] if isinstance(each, dict))


def _microdata_items(tree: LexborHTMLParser) -> list[Item]:
    """The outermost items, with those of their properties that are of use."""
    named = ((node, (node.attributes["itemprop"] or "").split()) for node in tree.css("[itemprop]"))
    properties = [(node, useful) for node, names in named if (useful := _PROPERTIES.intersection(names))]
    if not properties:
        return []
    scopes = tree.css("[itemscope]")
    items: dict[int, Item] = {
        node.mem_id: {"@type": (node.attributes.get("itemtype") or "").split()} for node in scopes
    }
    for node, names in properties[:_MOST_PROPERTIES]:
        owner = node.parent
        while owner is not None and owner.mem_id not in items:
            owner = owner.parent
        if owner is not None:
            for name in names:
                items[owner.mem_id].setdefault(name, []).append(
                    items.get(node.mem_id) or _property(node, name)
                )
    return [items[node.mem_id] for node in scopes if "itemprop" not in node.attributes]


def _property(node: LexborNode, name: str) -> str:
    attributes = node.attributes
    link = attributes.get("href") if node.tag == "link" or name == "availability" else None
    return attributes.get("content") or attributes.get("datetime") or link or node.text()
