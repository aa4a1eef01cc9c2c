"""Find the text that a page strikes out, by its tag, its style or the page's own style sheet."""

import re
from contextlib import suppress

from selectolax.lexbor import SelectolaxError

from webmine.pages.markup.dom import Dom, Flags

_STRIKING_CLASSES = frozenset(
    {"line-through", "text-line-through", "text-decoration-line-through", "struck", "struck-out"}
    | {"strike", "strikethrough", "strike-through", "strikeout", "strike-out"}
)
_DECORATION = re.compile(r"text-decoration(?:-line)?\s*:([^;]*)", re.IGNORECASE)
_SELECTOR = re.compile(r"[\w\s.#>-]*[.#]([\w-]+)(?:[\s>]+\w+)?")  # no state, such as :hover
_LONGEST_RULE = 600  # bytes
_MOST_RULES = 30


def struck_texts(dom: Dom) -> Flags:
    """For each text, whether it is struck out. Code is not: its struck lines are part of what it shows."""
    found = dom.find("del", "s", "strike") + [each for each, role in dom.roles.items() if role == "deletion"]
    found += dom.with_class(_STRIKING_CLASSES)
    own = {
        element: "line-through" in values[-1].lower()
        for element, style in dom.styles.items()
        if (values := _DECORATION.findall(style))
    }
    struck = [each for each in (*found, *_struck_by_style_sheet(dom), *own) if own.get(each, True)]
    return dom.texts_under(struck) & ~dom.preformatted


def _struck_by_style_sheet(dom: Dom) -> list[int]:
    """A struck link only says that it is broken."""
    markup, place = dom.tree.raw_html, 0
    selectors: set[str] = set()
    for _ in range(_MOST_RULES):
        if (place := markup.find(b"line-through", place + 1)) < 0:
            break
        before = markup[max(place - _LONGEST_RULE, 0) : place]
        rule = re.split(rb"<style[^>]*>|\*/|\}", before)[-1].split(b"{")
        if len(rule) > 1 and b"<" not in rule[-1] and b"text-decoration" in rule[-1]:
            selectors.update(rule[-2].decode(errors="replace").split(","))
    struck: set[int] = set()
    for found in map(_SELECTOR.fullmatch, map(str.strip, selectors)):
        if found and (found[1] in dom.all_classes or found[1] in dom.ids.values()):
            with suppress(SelectolaxError):
                struck.update(node.mem_id for node in dom.tree.css(found[0]) if node.tag != "a")
    return [element for element, node in enumerate(dom.nodes) if node.mem_id in struck] if struck else []
