import pytest

from tests.pdfs import make_pdf
from tests.word_files import make_docx, paragraph
from webmine.pages.properties import author_field, stated_title
from webmine.pages.reading import read_page


@pytest.mark.parametrize("title", ["Microsoft Word - doc1", "Document 1", "(anonymous)", "Slide 1", "a.indd"])
def test_a_placeholder_is_no_title(title):
    assert stated_title(title) == ""


@pytest.mark.parametrize(
    "name", ["Microsoft Office User", "python-docx", "(anonymous)", "Dell", "jsmith", ""]
)
def test_an_account_or_a_program_is_no_author(name):
    assert author_field([name], "Notice\nBy Registered Post") == {}


def test_files_give_their_title_and_author():
    word = make_docx(paragraph("Draft"), core="<title>Bees</title><creator>Lee, Ann; Bo Ek</creator>")
    for file in (word, make_pdf(["Draft"], {"Title": "Bees", "Author": "Lee, Ann; Bo Ek"})):
        document = read_page(file)
        assert (document.title, document.fields) == ("Bees", {"author": "Lee, Ann; Bo Ek"})
