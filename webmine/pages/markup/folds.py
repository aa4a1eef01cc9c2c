"""Find what a click unfolds, such as an answer or a tab, and the label that is clicked."""

import re
from collections import Counter

import numpy as np

from webmine.pages.markup.dom import HEADINGS, Dom, running_total

TOGGLING = ("aria-controls", "aria-expanded", "data-toggle", "data-bs-toggle")
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_LONGEST_LABEL = 300  # characters
_TAB_PANELS = frozenset(
    {
        "tab-pane",
        "tab-panel",
        "tabpanel",
        "tabs__panel",
        "tabs-panel",
        "tabbed-block",
        "tabcontent",
        "tab-content",
    }
)
_TAB = re.compile(r"tabs?(?![a-z])|tablink|tabbed", re.IGNORECASE)
_QUESTION = re.compile(r"accordion|faq|question|collaps|toggle", re.IGNORECASE)
_OVERLAY = re.compile(r"modal|dialog|popup|popover|tooltip|dropdown|menu|offcanvas|drawer|consent|\bshare")
_OF_THE_SITE = re.compile(
    r"(?:main |open )?(?:menu|search|share|filters?|sort by)(?: search)?", re.IGNORECASE
)
_SAYS_ONLY_MORE = re.compile(
    r"\W*(?:(?:show|hide|read|see|view|load|learn|toggle|expand|open|close|reveal)(?: \w+){0,2}"
    r"|more|less|)\W*",
    re.IGNORECASE,
)


def find_folds(dom: Dom) -> dict[int, int]:
    """Each panel of text with its label, or with 0 where that only says "Show more"."""
    folds = _Folds(dom)
    found = folds.by_controls()
    return found | folds.by_panels(found)


def move_tab_labels(dom: Dom) -> bool:
    """Put each label of a row of tabs before its panel in `dom.tree`. False if there is none."""
    tabs = [(p, label) for p, label in dom.folds.items() if label and dom.text_end[label] < dom.text_start[p]]
    for panel, label in tabs:
        summary = dom.tree.create_node("summary")
        if dom.tags[label] == "a":
            summary.insert_child(dom.nodes[label], move=True)
        else:
            summary.insert_child(dom.text_of(label))
            dom.nodes[label].decompose(recursive=False)
        dom.nodes[panel].insert_before(summary, move=True)
    return bool(tabs)


class _Folds:
    def __init__(self, dom: Dom) -> None:
        self.dom, self.hidden = dom, set(dom.hidden)
        self.lengths = lengths = dom.text_lengths()
        is_beside = np.append(dom.texts_under(dom.find("nav", "footer", "dialog")), True)[dom.text_start]
        fields = running_total(dom.has_tag(("select", "textarea", "form")))
        self.is_label = (lengths > 0) & (lengths <= _LONGEST_LABEL) & ~is_beside
        self.is_text = (2 * dom.link_lengths() < lengths) & ~is_beside & (fields[dom.end] == fields[:-1])

    def by_controls(self) -> dict[int, int]:
        """The panels that a control names, or that follow one."""
        dom, guessed = self.dom, {}
        found: dict[int, int] = {}
        by_id = dict(zip(dom.ids.values(), dom.ids, strict=True))
        controls = np.array(dom.toggles + dom.find("button", "summary", "label"), np.intp)
        for control in controls[self.is_label[controls]].tolist():
            attributes, parent = dom.attributes[control], dom.parent.item(control)
            opens = " ".join([attributes.get(name) or "" for name in ("data-toggle", "data-bs-toggle")])
            names = [name.removeprefix("#") for name in map(attributes.get, _TARGETS) if name]
            panel = next(filter(None, map(by_id.get, names)), 0)
            if attributes.get("aria-haspopup", "false") != "false" or _OVERLAY.search(opens):
                self.is_text[panel] = False
            elif panel:
                found.setdefault(panel, control)
            elif dom.tags[control] == "summary":
                found[parent if dom.tags[parent] == "details" else self._after(control)] = control
            elif "aria-expanded" in attributes and attributes.get("role") != "tab":
                found.setdefault(self._after(control), control)
            elif self._asks(control):
                guessed[self._after(control)] = control
        return self._checked(self._in_series(guessed, found) | found)

    def by_panels(self, known: dict[int, int]) -> dict[int, int]:
        """The hidden elements that follow a question, and rows of panels after as many tabs."""
        dom, guessed, seen = self.dom, {}, set(known)
        tabs: dict[int, int] = {}
        named = {element for element, role in dom.roles.items() if role == "tabpanel"}
        named.update(dom.with_class(_TAB_PANELS))
        rows: dict[int, dict[tuple[str, ...], list[int]]] = {}
        for panel in sorted(filter(self.is_text.item, named | self.hidden)):
            if panel in seen or not panel:
                continue
            if (parent := dom.parent.item(panel)) not in rows:
                rows[parent] = {}
                for child in filter(self.lengths.item, dom.children(parent)):
                    rows[parent].setdefault(self._kind(child), []).append(child)
            row = rows[parent].pop(self._kind(panel), [])
            shown = [each for each in row if each not in self.hidden and each not in named]
            if len(row) > 1 >= len(shown) and (labels := self._tabs_before(row[0], len(row))):
                tabs.update(zip(row, labels, strict=True))
                seen.update(row)
            elif panel in self.hidden:
                guessed[panel] = next(filter(self._heads, self._ending_at(dom.text_start.item(panel))), 0)
        questions = self._in_series({panel: label for panel, label in guessed.items() if label}, known)
        found = dict.fromkeys(named & self.hidden, 0) | questions | tabs
        return self._checked({panel: label for panel, label in found.items() if panel not in known})

    def _checked(self, folds: dict[int, int]) -> dict[int, int]:
        dom = self.dom
        return {
            panel: label * (dom.text_start.item(label) <= dom.text_start.item(panel) and self._says(label))
            for panel, label in folds.items()
            if panel and self.is_text[panel] and self.lengths[panel] > self.lengths[label] * (label > panel)
            if not (label and _OF_THE_SITE.fullmatch(dom.text_of(label)))
            if not _OVERLAY.search(f"{dom.classes[panel].lower()} {dom.roles.get(panel)}")
        }

    def _in_series(self, folds: dict[int, int], known: dict[int, int]) -> dict[int, int]:
        """Without a word from the markup, a fold is one of several, or a hidden answer to a question."""
        alike = Counter((self._kind(panel), self._kind(label)) for panel, label in (known | folds).items())
        return {
            panel: label
            for panel, label in folds.items()
            if alike[self._kind(panel), self._kind(label)] > 1 or (panel in self.hidden and self._asks(label))
        }

    def _kind(self, element: int) -> tuple[str, ...]:
        classes = self.dom.classes[element].split()
        return self.dom.tags[element], *[name for name in classes if name not in ("active", "show")][:1]

    def _says(self, label: int) -> bool:
        return bool(label) and not _SAYS_ONLY_MORE.fullmatch(self.dom.text_of(label))

    def _asks(self, label: int) -> bool:
        dom = self.dom
        return dom.text_of(label).rstrip("+ ").endswith(("?", "？")) or bool(
            _QUESTION.search(dom.classes[label])
        )

    def _heads(self, label: int) -> bool:
        tag = self.dom.tags[label]
        return tag in HEADINGS or tag in ("button", "dt") or (tag != "p" and self._asks(label))

    def _after(self, control: int) -> int:
        """The largest element that begins with the text after the control, or 0."""
        dom, text = self.dom, self.dom.text_end.item(control)
        around = dom.lineage(dom.owner[text]) if text < len(dom.texts) else ()
        return min((each for each in around if each > control), default=0)

    def _ending_at(self, text: int) -> list[int]:
        """The short elements that end just before a text, from the inside out."""
        dom = self.dom
        around = dom.lineage(dom.owner[text - 1]) if text else ()
        return [each for each in around if dom.text_end[each] == text and self.is_label[each]]

    def _tabs_before(self, panel: int, count: int) -> list[int]:
        dom, text = self.dom, self.dom.text_start.item(panel)
        tabs: list[int] = []
        while len(tabs) < count and (tab := next(filter(self._is_tab, self._ending_at(text)), 0)):
            tabs.append(tab)
            text = dom.text_start.item(tab)
        is_row = len(tabs) == count and len({(dom.depth[tab], dom.tags[tab]) for tab in tabs}) == 1
        return tabs[::-1] if is_row else []

    def _is_tab(self, element: int) -> bool:
        dom = self.dom
        if dom.tags[element] in ("button", "label") or dom.roles.get(element) == "tab":
            return True
        is_named = _TAB.search(f"{dom.classes[element]} {dom.classes[dom.parent[element]]}")
        return bool(is_named) or (dom.attributes[element].get("href") or "").startswith("#")
