"""Which of a plain spider's items are pages, and what they say."""

from typing import Any, NamedTuple

from itemadapter import ItemAdapter

from webmine.pages.reading import decode
from webmine.store.prepared import storable

_OWN_KEYS = ("url", "html", "text", "title", "published", "label")


class GivenPage(NamedTuple):
    url: str
    body: bytes
    content_type: str | None  # None for bytes, whose type only their response can tell
    label: str | None
    values: dict[str, Any]  # the title, published, text and fields that override what is read


def given_page(item: Any) -> GivenPage | None:
    """None unless the item has a `url`, and either `html` or `text`."""
    if not ItemAdapter.is_item(item):
        return None
    keys = ItemAdapter(item)
    url, html, text, title, published, label = (_one_value(name, keys.get(name)) for name in _OWN_KEYS)
    if not url or (html is None and text is None):
        return None
    fields = {name: value for name, value in keys.items() if name not in _OWN_KEYS}
    if isinstance(fields.get("fields"), dict):
        fields |= fields.pop("fields")
    body, content_type = html or b"", None
    if not isinstance(body, bytes):
        body, content_type = str(body).encode(errors="replace"), "text/html; charset=utf-8"
    if text is not None:
        text = decode(text, "text/plain") if isinstance(text, bytes) else str(text)
    values = {"title": title and str(title), "published": published, "text": text, "fields": fields}
    return GivenPage(
        storable(str(url)).strip(),
        body,
        content_type,
        None if label is None else storable(str(label)),
        {name: value for name, value in values.items() if value},
    )


def _one_value(name: str, value: Any) -> Any:
    """An ItemLoader, like `getall()`, gives a list."""
    if not isinstance(value, list | tuple):
        return value
    if name in ("html", "text"):
        return "\n".join(map(str, value))
    return value[0] if value else None
