"""Fill in a page's form as a browser would. Nothing here fetches."""

import re
from typing import Any, NamedTuple
from urllib.parse import urlencode

import parsel
from w3lib.encoding import html_to_unicode
from w3lib.html import get_base_url

from webmine.urls import absolute_url

Values = list[tuple[str, str]]
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*['"]([^'"]*)['"]\s*,\s*['"]([^'"]*)['"]""")
_BUTTONS = './/input[re:test(@type, "^submit$", "i")] | .//button[not(@type) or @type="submit"]'


class Post(NamedTuple):
    url: str
    body: str


class HtmlPage:
    def __init__(self, body: bytes, url: str, content_type: str) -> None:
        encoding, html = html_to_unicode(content_type, body)
        self.url = url
        self.html = html
        self.base = get_base_url(html, url)
        self.encoding = "utf-8" if encoding.startswith("utf") else encoding
        self.tree = parsel.Selector(html or " ", type="html")

    def resolve(self, href: str) -> str | None:
        return absolute_url(href, self.base, self.encoding)


def fill_form(body: bytes, url: str, content_type: str, given: Values) -> Post | None:
    """Submit the form that has most of the given names, or else one that posts to its own page."""
    page, names = HtmlPage(body, url, content_type), {name for name, _ in given}

    def shared_names(form: Any) -> int:
        return len(names.intersection(form.xpath(".//*/@name").getall()))

    def is_posted(form: Any) -> bool:
        return bool(form.root.method == "POST")

    forms = [
        form
        for form in page.tree.xpath("//form")
        if shared_names(form) or (is_posted(form) and _action(page, form) == absolute_url(url))
    ]
    if not forms:
        return None
    form = max(forms, key=lambda form: (shared_names(form), is_posted(form)))
    buttons = form.xpath(_BUTTONS)
    is_pressed = "__EVENTTARGET" in names or names.intersection(buttons.xpath("@name").getall())
    # A page that is one large form has many buttons. Ours is the first after the fields that are given.
    fields = [field for field in form.xpath(".//*[@name]") if field.attrib["name"] in names]
    own = {button.root for button in buttons}
    later = [each for field in fields[-1:] for each in field.xpath("following::*") if each.root in own]
    return _submit(page, form, given + ([] if is_pressed else _pressed([*later, *buttons][:1])))


def press(page: HtmlPage, element: Any) -> Post | None:
    """What a click on a submit button, or on one of ASP.NET's postback links, would send."""
    forms = element.xpath("ancestor::form[1]")
    script = f"{element.attrib.get('href', '')} {element.attrib.get('onclick', '')}"
    if (found := _POSTBACK.search(script)) and (forms := forms or page.tree.xpath("//form")):
        return _submit(page, forms[0], [("__EVENTTARGET", found[1]), ("__EVENTARGUMENT", found[2])])
    if forms and element.root.tag in ("input", "button") and forms[0].root.method == "POST":
        return _submit(page, forms[0], _pressed([element]))
    return None


def _pressed(buttons: list[Any]) -> Values:
    return [(each.attrib["name"], each.attrib.get("value", "")) for each in buttons if "name" in each.attrib]


def _action(page: HtmlPage, form: Any) -> str | None:
    action = form.attrib.get("action", "").strip()
    return (action and page.resolve(action)) or absolute_url(page.url)


def _submit(page: HtmlPage, form: Any, given: Values) -> Post:
    names = {name for name, _ in given}
    preset = [(name, value or "") for name, value in form.root.form_values() if name not in names]
    body = urlencode(preset + given, encoding=page.encoding, errors="xmlcharrefreplace")
    return Post(_action(page, form) or page.url, body)
