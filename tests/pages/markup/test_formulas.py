import pytest

from webmine.pages.reading import read_page

TEX = '<annotation encoding="application/x-tex">a^2+b</annotation>'
ROW = "<mrow><msup><mi>a</mi><mn>2</mn></msup><mo>+</mo><mi>b</mi></mrow>"
MATHML = f"<math><semantics>{ROW}{TEX}</semantics></math>"
DRAWN = '<span aria-hidden="true"><span>a</span><span>2</span><span>+b</span></span>'


@pytest.mark.parametrize(
    "formula",
    [
        MATHML,
        f'<span class="mwe-math-element"><span style="display: none">{MATHML}</span><img alt="a^2+b"></span>',
        r'<span class="mwe-math-element"><img alt="{\displaystyle a^2+b}"></span>',
        f"<span hidden>{MATHML}</span>",
        f'<span class="katex"><span class="katex-mathml">{MATHML}</span>{DRAWN}</span>',
        f'<mjx-container class="MathJax">{DRAWN}{MATHML}</mjx-container>',
        f'<span class="MathJax_Preview">a2+b</span><span class="MathJax">{DRAWN}{MATHML}</span>'
        '<script type="math/tex">a^2+b</script>',
        f'<span class="MathJax">{DRAWN}{MATHML}</span>',
        '<script type="math/tex">a^2+b</script>',
        '<img class="math" src="f.png" alt="a^2+b">',
    ],
)
def test_a_formula_stands_once_in_its_sentence(formula):
    document = read_page(f"<p>The area is {formula}, in acres.</p>", markdown=True)
    assert document.text == document.markdown == "The area is a^2+b, in acres."


@pytest.mark.parametrize(
    ("mathml", "text"),
    [
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac><mi>x</mi>", "(a+1)/2 x"),
        ("<msqrt><mi>x</mi></msqrt><mo>=</mo><mroot><mi>y</mi><mn>3</mn></mroot>", "√(x)=y^(1/3)"),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>", "x_i^2"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mi>x</mi>", "sin x"),
        ("<mtable>" + "<mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr>" * 2 + "</mtable>", "1 0; 1 0"),
        ("<mrow>" * 900 + "<mi>x</mi>", "x"),
    ],
    ids=["fraction", "roots", "scripts", "function", "matrix", "deep"],
)
def test_mathml_reads_as_it_would_be_typed(mathml, text):
    assert read_page(f"<math>{mathml}</math>").text == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("2<sup>31</sup>, 10<sup>−3</sup> and 2<sup><i>n</i>+1</sup>", "2^31, 10^−3 and 2^(n+1)"),
        ("x<sub>i</sub>, 101<sub>2</sub> and H<sub>2</sub>O", "x_i, 101_2 and H2O"),
        ("the 21<sup>st</sup> of May<sup>[4]</sup> in 1990<sup>5</sup>", "the 21st of May[4] in 1990^5"),
        ("water&shy;wheel, mill\u200bstone, tide<b>&shy;</b>gate", "waterwheel, millstone, tidegate"),
    ],
)
def test_raised_text_and_soft_hyphens(html, text):
    assert read_page(f"<p>{html}</p>").text == text


def test_a_title_has_no_soft_hyphens():
    assert read_page("<title>Water&shy;wheels</title><p>Text").title == "Waterwheels"
