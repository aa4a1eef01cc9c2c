import random

import pytest
from markdown_it import MarkdownIt

from tests.word_files import make_docx, paragraph, style
from webmine.pages.reading import read_page


def level(depth, form, text, more="", start=1):
    values = f'<w:start w:val="{start}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/>'
    return f'<w:lvl w:ilvl="{depth}">{values}{more}</w:lvl>'


def definition(number, *levels):
    return f'<w:abstractNum w:abstractNumId="{number}">{"".join(levels)}</w:abstractNum>'


def use(number, of=5, override=""):
    override = override and f'<w:lvlOverride w:ilvl="0">{override}</w:lvlOverride>'
    return f'<w:num w:numId="{number}"><w:abstractNumId w:val="{of}"/>{override}</w:num>'


def item(depth, number=5, more=""):
    return paragraph("x", f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>{more}')


def paragraph_style(name, inner):
    return f'<w:style w:type="paragraph" w:styleId="{name}"><w:name w:val="{name}"/>{inner}</w:style>'


CLAUSES = level(0, "decimal", "%1."), level(1, "decimal", "%1.%2"), level(2, "lowerLetter", "(%3)")
NUMBERING = definition(5, *CLAUSES) + use(5)


def labels(*body, numbering=NUMBERING, styles=""):
    text = read_page(make_docx("".join(body), numbering=numbering, styles=styles)).text
    return [line.removesuffix("x").strip() for line in text.split("\n")]


def test_each_level_counts_within_the_one_above():
    for seed in range(5):
        generator, counts, depths, expected = random.Random(seed), [], [], []
        for _ in range(20):
            depths.append(depth := generator.randint(0, min(len(counts), 2)))
            counts = [*counts[:depth], [*counts, 0][depth] + 1]
            expected.append(
                [f"{counts[0]}.", f"{counts[0]}.{counts[-1]}", f"({chr(96 + counts[-1])})"][depth]
            )
        assert labels(*map(item, depths)) == expected


def test_markdown_shows_each_number_once():
    body = item(0) + item(1) + item(2) + item(0)
    markdown = read_page(make_docx(body, numbering=NUMBERING), markdown=True).markdown
    assert markdown.split() == ["1.", "x", "1.1", "x", "(a)", "x", "2.", "x"]
    assert MarkdownIt().render(markdown).count("<li>") == 2


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("", ["1.", "2.", "3."]),
        ('<w:startOverride w:val="1"/>', ["1.", "1.", "2."]),
        ('<w:startOverride w:val="7"/>' + level(0, "upperRoman", "Part %1"), ["1.", "Part VII", "Part VIII"]),
    ],
)
def test_a_second_list_goes_on_unless_it_is_restarted(override, expected):
    assert labels(item(0), item(0, 6), item(0, 6), numbering=NUMBERING + use(6, 5, override)) == expected


def test_legal_numbers_and_a_level_that_never_restarts():
    inner = level(1, "decimalZero", "%1.%2", '<w:isLgl/><w:lvlRestart w:val="0"/>')
    numbering = definition(5, level(0, "upperRoman", "%1", start=3), inner) + use(5)
    assert labels(*map(item, (0, 1, 0, 1)), numbering=numbering) == ["III", "3.01", "IV", "4.02"]


def test_numbers_that_come_from_styles():
    numbering = definition(5, CLAUSES[0], level(1, "decimal", "%1.%2", style("Sub"))) + use(5)
    styles = paragraph_style("Clause", '<w:pPr><w:numPr><w:numId w:val="5"/></w:numPr></w:pPr>')
    styles += paragraph_style("Sub", '<w:basedOn w:val="Clause"/>')
    without = paragraph("x", style("Clause") + '<w:numPr><w:numId w:val="0"/></w:numPr>')
    body = paragraph("x", style("Clause")), paragraph("x", style("Sub")), without, item(0)
    assert labels(*body, numbering=numbering, styles=styles) == ["1.", "1.1", "", "2."]


def test_tracked_changes_count_as_accepted():
    numbers = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="5"/></w:numPr>'
    old = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    gone = f"<w:p><w:pPr>{numbers}<w:rPr><w:del/></w:rPr></w:pPr>{old}</w:p>"
    moved = gone.replace("w:delText", "w:t").replace("w:del", "w:moveFrom")
    new = f"<w:p><w:pPr>{numbers}</w:pPr><w:ins><w:r><w:t>new</w:t></w:r></w:ins></w:p>"
    assert labels(item(0), gone, moved, new) == ["1.", "2. new"]


@pytest.mark.parametrize("mark", ["<w:strike/>", '<w:dstrike w:val="1"/>', '<w:rStyle w:val="Gone"/>'])
def test_struck_text_is_only_in_the_markdown(mark):
    runs = f"<w:r><w:rPr>{mark}</w:rPr><w:t>£9</w:t></w:r>"
    runs += "<w:r><w:rPr><w:strike w:val='0'/></w:rPr><w:t> £7</w:t></w:r>"
    styles = '<w:style w:type="character" w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    document = read_page(make_docx(paragraph("Fare ", after=runs), styles=styles), markdown=True)
    assert (document.text, document.markdown) == ("Fare £7", "Fare ~~£9~~ £7")


def test_a_reference_is_shown_and_hidden_text_is_not():
    field = "<w:fldSimple><w:r><w:t>2.1</w:t></w:r></w:fldSimple>"
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Check this.</w:t></w:r>"
    assert read_page(make_docx(paragraph("See ", after=field + hidden))).text == "See 2.1"
