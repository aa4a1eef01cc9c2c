import pytest

from tests.word_files import BULLET, FOOTNOTE, make_docx, paragraph, style, table
from webmine.features.transfer.importing import import_paths
from webmine.outcomes import NotRead
from webmine.pages.reading import ZIP_TYPES, FileType, read_page
from webmine.store.database import Collection

TIDES = make_docx(
    paragraph("Tide mills", style("Title"))
    + paragraph("They grind at &lt;b&gt;ebb.", after=FOOTNOTE)
    + paragraph("Parts", style("heading2"))
    + paragraph("Wheel", BULLET)
    + paragraph("Pond", BULLET)
    + table(["Mill", "Hours"], ["Eling", "5"]),
    footnote="Twice a day.",
)


def test_headings_lists_tables_and_footnotes():
    document = read_page(TIDES, markdown=True)
    assert document.title == "Tide mills"
    assert [line for line in document.text.split("\n") if line] == [
        *["Tide mills", "They grind at <b>ebb. [1]", "Parts", "Wheel", "Pond"],
        *["Mill\tHours", "Eling\t5", "[1] Twice a day."],
    ]
    for piece in ("# Tide mills", "## Parts", "- Wheel", "| Eling | 5 |"):
        assert piece in document.markdown
    assert [block.text for block in document.blocks if block.level] == ["Tide mills", "Parts"]


def test_an_equation_stays_in_its_sentence():
    power = "<m:sSup><m:e><m:r><m:t>E=mc</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup>"
    body = paragraph("He wrote ", after=f"<m:oMath>{power}</m:oMath><w:r><w:t> then.</w:t></w:r>")
    assert read_page(make_docx(body)).text == "He wrote E=mc^2 then."


def test_a_damaged_file_is_refused():
    for damaged in (TIDES[:-30], make_docx("<w:p>")):
        with pytest.raises(NotRead, match="unreadable: a damaged Word document"):
            read_page(damaged, "", ZIP_TYPES[FileType.WORD])


def test_it_is_imported(store, tmp_path):
    (tmp_path / "a.DOCX").write_bytes(TIDES)
    assert import_paths(Collection(store, "notes"), [tmp_path / "a.DOCX"]).pages == 1
