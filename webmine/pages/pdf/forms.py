"""Put what has been filled into a form beside its labels."""

import re
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import replace
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium_c

from webmine.pages.pdf.reflow import PrintedLine, joined, parts_of
from webmine.pages.pdf.sheet import Sheet
from webmine.pages.pdf.text_layer import clean

_TICKED, _UNTICKED = "☒", "☐"
_TICKS = (pdfium_c.FPDF_FORMFIELD_CHECKBOX, pdfium_c.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium_c.FPDF_FORMFIELD_COMBOBOX, pdfium_c.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW
_NAMES_NOTHING = re.compile(r"yes|on|(?:choice)?\d*", re.I)
_MOST_ANNOTATIONS = 1000  # of a page
_SIZE = 11  # points, where no label says


class FilledField(NamedTuple):
    """A filled field, in points from the top left of the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    choice: str = ""  # what the file calls a ticked box


def read_entries(sheet: Sheet) -> list[FilledField]:
    """The values of fields, and what has been typed onto the page as free text."""
    entries, box = [], pdfium_c.FS_RECTF()
    for index in range(min(pdfium_c.FPDFPage_GetAnnotCount(sheet.page), _MOST_ANNOTATIONS)):
        annotation = pdfium_c.FPDFPage_GetAnnot(sheet.page, index)
        text, choice = _shown(annotation, sheet.page.pdf.formenv)
        if text and pdfium_c.FPDFAnnot_GetRect(annotation, box):
            left, bottom, right, top = sheet.turn.on_rect(box.left, box.bottom, box.right, box.top)
            entries.append(FilledField(text, left, sheet.height - top, right, sheet.height - bottom, choice))
        pdfium_c.FPDFPage_CloseAnnot(annotation)
    return entries


def _shown(annotation: Any, form: Any) -> tuple[str, str]:
    subtype = pdfium_c.FPDFAnnot_GetSubtype(annotation)
    if pdfium_c.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return "", ""
    if subtype == pdfium_c.FPDF_ANNOT_FREETEXT:
        return _string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"Contents"), ""
    if subtype != pdfium_c.FPDF_ANNOT_WIDGET:
        return "", ""
    if form is None:  # the file has lost its list of fields, as merged files do
        value = _string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"V")
        state = _string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"AS")
        return (_UNTICKED if state == "Off" else _TICKED) if state else value, ""
    field = form, annotation
    kind = pdfium_c.FPDFAnnot_GetFormFieldType(*field)
    if kind in _TICKS:
        if not pdfium_c.FPDFAnnot_IsChecked(*field):
            return _UNTICKED, ""
        return _TICKED, _string(pdfium_c.FPDFAnnot_GetFormFieldExportValue, *field)
    if kind in _CHOICES and (chosen := ", ".join(_chosen_labels(*field))):
        return chosen, ""
    is_typed = kind in (pdfium_c.FPDF_FORMFIELD_TEXTFIELD, *_CHOICES)
    if is_typed and not pdfium_c.FPDFAnnot_GetFormFieldFlags(*field) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD:
        return _string(pdfium_c.FPDFAnnot_GetFormFieldValue, *field), ""
    return "", ""


def _chosen_labels(*field: Any) -> Iterator[str]:
    for option in range(pdfium_c.FPDFAnnot_GetOptionCount(*field)):
        if pdfium_c.FPDFAnnot_IsOptionSelected(*field, option):
            yield _string(pdfium_c.FPDFAnnot_GetOptionLabel, *field, option)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    buffer = create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return clean(buffer.raw.decode("utf-16-le", "ignore"))


def with_entries(lines: list[PrintedLine], entries: list[FilledField], page: int) -> list[PrintedLine]:
    """Each value joins the row in which it stands, or else follows the label above or below its box."""
    if not entries:
        return lines
    printed = " ".join(line.text for line in lines).casefold()
    labels = [part for line in lines for part in parts_of(line)]
    rows: list[list[PrintedLine]] = []
    for entry in sorted(entries, key=lambda entry: entry.top):
        is_named = _NAMES_NOTHING.fullmatch(entry.choice) or entry.choice.casefold() in printed
        value = _placed(entry, labels, page)
        value.text += "" if is_named or _has_label(value, labels) else f" {entry.choice}"
        if row := next((row for row in rows if _are_level(row[0], value)), None):
            row.append(value)
        else:
            rows.append([value])
    for row in rows:
        level = [at for at, line in enumerate(lines) if _are_level(line, row[0]) and not line.cells]
        below = (at for at, line in enumerate(lines) if line.y > row[0].y)
        parts = [part for at in level for part in parts_of(lines[at])]
        line = joined(sorted(parts + row, key=lambda part: part.left))
        line.text = re.sub(r" ?(?:_{3,}|\.{5,})| (?=[,.;](?: |$))", "", line.text).strip()
        line.cells = int(line.text.endswith(tuple(value.text for value in row)) or line.text[0] in "☒☐")
        at = level[0] if level else next(below, len(lines))
        lines = [
            *lines[:at],
            line,
            *(each for place, each in enumerate(lines[at:], at) if place not in level),
        ]
    return lines


def _placed(entry: FilledField, labels: list[PrintedLine], page: int) -> PrintedLine:
    value = PrintedLine(entry.text, entry.left, entry.right, min(entry.bottom, entry.top + 15), _SIZE, page)
    beside = [label for label in labels if entry.top - 1 < label.y - label.size / 2 < entry.bottom + 1]
    in_line = [label for label in labels if entry.left - 2 * label.size < label.left < entry.right]
    above = [label for label in in_line if 0 < entry.top - label.y + label.size / 2 < 2 * label.size]
    # A caption, as under the line for a signature, is much nearer than what stands above.
    room = min([_SIZE, *(entry.top - label.y for label in above)]) - _SIZE / 2
    below = [label for label in in_line if -label.size / 2 < label.y - label.size - entry.bottom < room]
    if beside:
        label = min(beside, key=lambda each: abs(each.right - entry.left) + abs(each.y - value.y))
        # A blank may begin a little before the box that covers it.
        return replace(value, left=entry.left + 1, y=label.y, size=label.size)
    if (below or above) and entry.text not in (_TICKED, _UNTICKED):
        label = min(below or above, key=lambda each: (-round(each.y), each.left))
        return replace(value, left=label.right, right=label.right + 1, y=label.y, size=label.size)
    return value


def _has_label(box: PrintedLine, labels: list[PrintedLine]) -> bool:
    return any(_are_level(box, label) and 0 < label.left - box.left < 4 * box.size for label in labels)


def _are_level(first: PrintedLine, second: PrintedLine) -> bool:
    return abs(first.y - second.y) < 0.45 * min(first.size, second.size)
