import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmine.text.tokens import fold, is_unspaced, stem, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Java is not JavaScript.", ["java", "is", "not", "javascript"]),
        ("C, C++, C# and F#", ["c", "c++", "c#", "and", "f#"]),
        ("C/C++ or C++17", ["c", "c++", "or", "c++", "17"]),
        (".NET, ASP.NET, example.net, a net", [".net", "asp", ".net", "example", "net", "a", "net"]),
        ("Java's heap doesn’t grow", ["java", "heap", "doesn't", "grow"]),
        ("k-means __init__ max_pages", ["k", "means", "init", "max_pages"]),
        ("STRASSE Straße İstanbul", ["strasse", "strasse", "istanbul"]),
        ("cafe\u0301 ﬁle Ｊａｖａ™ manage\u00adment", ["café", "file", "java", "management"]),
        ("Управление ПАМЯТЬЮ", ["управление", "памятью"]),
        ("स्मृति प्रबंधन", ["स्मृति", "प्रबंधन"]),
        ("Java内存。", ["java", "内", "存"]),
        ("用C++和.NET开发", ["用", "c++", "和", ".net", "开", "发"]),
        (" … 🙂 ", []),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="abcnetCS+#._' -é1"))
def test_latin_words_are_the_same_beside_another_script(text):
    assert tokenize(text + " я") == [*tokenize(text), "я"]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_tokens_are_pieces_of_the_folded_text(text):
    folded = fold(text)
    assert all(token.split() == [token] and token in folded for token in tokenize(text))


def test_unspaced_scripts():
    assert [is_unspaced(token) for token in tokenize("内 メ ก 한국 é a")] == [True] * 3 + [False] * 3


def test_stems():
    assert stem(["managing", "management", "c++", "内"]) == ["manag", "manag", "c++", "内"]
