import io

import pptx
import pytest

from webmine.outcomes import NotRead
from webmine.pages.reading import ZIP_TYPES, FileType, read_page
from webmine.text.passages import cut_passages

INCH = 914400


def saved(show):
    show.save(file := io.BytesIO())
    return file.getvalue()


def add_slide(show, title, body=""):
    slide = show.slides.add_slide(show.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, body
    return slide


def add_box(shapes, text, left, top):
    box = shapes.add_textbox(left * INCH, top * INCH, INCH, INCH)
    box.text = text
    return box


def lecture():
    show = pptx.Presentation()
    add_slide(show, "Ebb", "The pond drains.").notes_slide.notes_text_frame.text = "Ask about <mud>."
    add_slide(show, "Spare", "Not shown.").element.set("show", "0")
    add_slide(show, "", "No title here.")
    add_slide(show, "Flood", "The gates open\nSlowly").placeholders[1].text_frame.paragraphs[1].level = 1
    order = show.element.sldIdLst
    order.insert(0, order[-1])
    show.core_properties.author = "Ann Lee"
    return saved(show)


def test_slides_come_in_the_order_of_the_show_with_their_notes():
    document = read_page(lecture(), markdown=True)
    assert (document.title, document.fields) == ("Flood", {"author": "Ann Lee"})
    assert [
        (each.anchor, each.heading, each.body) for each in cut_passages(document.text, document.outline)
    ] == [
        ("slide=1", "Flood", "The gates open\nSlowly"),
        ("slide=2", "Ebb", "The pond drains.\nNotes:\nAsk about <mud>."),
        ("slide=4", "Slide 4", "No title here."),
    ]
    assert "- The gates open\n  - Slowly" in document.markdown


def test_tables_groups_and_boxes_by_their_places():
    show = pptx.Presentation()
    shapes = add_slide(show, "Mills").shapes
    add_box(shapes, "Last", 1, 6)
    table = shapes.add_table(2, 3, INCH, 4 * INCH, 3 * INCH, INCH).table
    for cell, text in zip(
        table.iter_cells(), ["Mill", "Stones", "Hours", "Eling", "", "5\nor 6"], strict=True
    ):
        cell.text = text
    group = shapes.add_group_shape().shapes
    add_box(group, "Right", 3, 2)
    struck = add_box(group.add_group_shape().shapes, "Left", 1, 2).text_frame.paragraphs[0].add_run()
    struck.text = " out"
    struck.font._element.set("strike", "sngStrike")
    expected = ["Mills", "Left", "Right", "Mill\tStones\tHours", "Eling\t\t5 or 6", "Last"]
    assert read_page(saved(show)).text.split("\n") == expected


@pytest.mark.slow
def test_a_damaged_or_oversized_file_is_refused():
    with pytest.raises(NotRead, match="unreadable: a damaged PowerPoint file"):
        read_page(lecture()[:-30], "", ZIP_TYPES[FileType.SLIDES])
    show = pptx.Presentation()
    add_slide(show, "a" * 22 * 2**20)
    with pytest.raises(NotRead, match="too large"):
        read_page(saved(show))
