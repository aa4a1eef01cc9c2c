import random

import pytest

from webmine.text.matching.density import count_words, measure_keyword
from webmine.text.tokens import tokenize


def measure(keyword, text):
    return measure_keyword(keyword, tokenize(text))


def filler(words):
    return " ".join(f"w{number}" for number in range(words))


def test_density_sums_the_words_and_skips_prepositions():
    text = "Memory in Java is memory that JavaScript management never touches"
    assert measure("Memory management in Java", text) == (4, 10, 40.0, False)


@pytest.mark.parametrize(
    ("keyword", "text", "count"),
    [
        ("java JAVA", "java", 1),
        ("thread", "threads threading", 0),
        ("finally system", "finally the system", 2),
        ("for and", "for ever and a day", 2),
        ("C", "C++ C# C", 1),
        ("C++", "C++ C# C c++", 2),
        (".NET", "a net for .NET at example.net", 1),
        ("内存管理", "内存管理不是管理内存", 1),
        ("内存 管理", "内存管理不是管理内存", 4),
        ("Java内存", "Java的内存和存内", 2),
        ("哈哈", "哈哈哈", 1),
        ("?!", "anything", 0),
    ],
)
def test_what_counts(keyword, text, count):
    assert measure(keyword, text).keyword_count == count


def test_an_empty_page():
    assert measure("java", "") == (0, 0, 0.0, False)


def test_words_of_unspaced_scripts_are_estimated():
    assert count_words(tokenize("Java 的 内存 管理 非常 重要")) == 7
    assert count_words(tokenize("การ จัดการ หน่วย ความ จำ")) in range(4, 8)
    assert count_words(tokenize("Управление памятью")) == 2


def test_stuffing():
    assert measure("memory management", "best memory management deals today " * 20).stuffed
    assert measure("memory management", filler(5000) + " memory management," * 12).stuffed
    assert measure("内存管理", filler(5000) + "内存管理" * 12).stuffed


def test_a_short_or_focused_page_is_not_stuffed():
    assert not measure("memory management", "Memory management is the management of memory.").stuffed
    assert not measure("memory management", f"memory management {filler(18)} " * 30).stuffed


def test_counts_agree_with_plain_counting():
    generator = random.Random(0)
    for _ in range(100):
        tokens = generator.choices(["x", "y", "z", "of"], k=generator.randint(1, 50))
        count = tokens.count("x") + tokens.count("y")
        assert measure_keyword("x of y", tokens)[:3] == (count, len(tokens), count / len(tokens) * 100)
