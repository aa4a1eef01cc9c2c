"""Put in its place what a server sends apart from it: streamed parts of a page, and shadow roots."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_MOVE = re.compile(rb"""\$R[CRS]\(\s*["']([\w:-]+)["']\s*,\s*["']([\w:-]+)["']""")  # React's
_PLACE = re.compile(r"[BPH]:\w+$|^pl-")  # React's, Hono's and Solid's
_OPENS, _CLOSES = re.compile(r"<!--\$[?!~]?-->"), re.compile(r"<!--(?:/\$|pl-.*)-->")


def put_in_place(tree: LexborHTMLParser) -> None:
    """Do what the page's own scripts would do first, and what a browser does with a shadow root."""
    places, templates = [], tree.tags("template")
    for template in templates:  # which grow by those inside the ones that are opened
        if _PLACE.search(template.id or ""):
            places.append(template)
        elif "shadowrootmode" in template.attrs:
            templates += template.template_fragments()[0].css("template")
            _open_shadow_root(template)
    if not places:
        return
    parts = {node.attrs.get("data-hono-target") or node.id: node for node in tree.css("[id], template")}
    moves = [(one.decode(), other.decode()) for one, other in _MOVE.findall(tree.raw_html)]
    partners = dict(moves) | {other: one for one, other in moves}
    for place in places:
        name = place.id or ""
        part = parts.pop(partners.get(name) or re.sub(r"[BP]:", "S:", name).removeprefix("pl-"), None)
        if part is not None and part.mem_id != place.mem_id:
            fallback = [] if "P:" in name else _fallback(place)
            with suppress(SelectolaxError):  # a part that holds its own place
                _move_children(part, place)
                for node in fallback:
                    node.decompose(recursive=False)


def _move_children(parent: LexborNode, place: LexborNode) -> None:
    holder = parent.template_fragments()[0] if parent.tag == "template" else parent
    for child in list(holder.iter(include_text=True)):
        place.insert_before(child, move=True)


def _fallback(place: LexborNode) -> list[LexborNode]:
    """What is shown until the part has come: all up to the comment that closes the boundary."""
    nodes, depth, node = [], 1, place.next
    while node is not None:
        if node.is_comment_node:
            depth += bool(_OPENS.match(node.html or "")) - bool(_CLOSES.match(node.html or ""))
        if not depth or (depth == 1 and node.tag == "template" and _PLACE.search(node.id or "")):
            break
        nodes.append(node)
        node = node.next
    return nodes if not depth else []


def _open_shadow_root(template: LexborNode) -> None:
    slots = {slot.attrs.get("name"): slot for slot in template.template_fragments()[0].css("slot")}
    defaults = {name: list(slot.iter(include_text=True)) for name, slot in slots.items()}
    for child in list(template.parent.iter(include_text=True)) if template.parent else ():
        name = child.attributes.get("slot")
        if name in slots and child.tag != "template":
            slots[name].insert_child(child, move=True)
            for node in defaults.pop(name, ()) if child.text().strip() else ():
                node.decompose(recursive=False)
    _move_children(template, template)
