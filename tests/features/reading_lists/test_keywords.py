import openpyxl
import pytest

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.syllabus.reading import read_syllabus

KEYWORDS = ["lists, sets and maps", "C++"]


def read_keywords(path):
    return [topic.keyword for topic in read_syllabus(path).topics]


def read(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return read_keywords(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufefflists,  sets and maps\r\n\r\n C++ \r\nc++"),
        ("a.txt", "Keywords:\n-----\n# Week 1\n1. lists, sets and maps\n- C++"),
        ("syllabus", "Week\tTopic\n1\tlists, sets and maps\n2\tC++"),
        ("a.csv", "lists, sets and maps\nC++"),
        ("a.csv", 'Java course\nkeyword\n"lists, sets and maps"\nC++'),
        ("a.csv", "Java course;;\n;;\nSearch terms;;\nlists, sets and maps;;\nC++;;"),
        ("a.csv", "Keywords\nTopic;Keyword\nData;lists, sets and maps\nEmpty;\nLanguages;C++"),
        ("a.csv", '1,"lists, sets and maps"\n2,C++'),
        ("a.csv", 'keyword,\n"lists, sets and maps",a note\nC++,'),
        ("a.jsonl", '"lists, sets and maps"\n{"Query": "C++"}'),
    ],
)
def test_forms_of_one_list(tmp_path, name, content):
    assert read(tmp_path, name, content) == KEYWORDS


@pytest.mark.parametrize(
    "keywords",
    [
        ["C", "C++", "C#", ".NET", "net", "A*", "A"],
        ["classes", "Keywords", "topic", "loops"],
        ["sort, search", "index, query", "lists, sets"],
        ["index, query, rank", "loops"],
        ['"memory management" java', "#include", "1984"],
    ],
)
def test_no_line_of_a_text_file_is_lost(tmp_path, keywords):
    assert read(tmp_path, "a.txt", "\n".join(keywords)) == keywords


def test_excel_without_a_header(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["B2"], workbook.active["B4"] = KEYWORDS
    workbook.save(tmp_path / "a.xlsx")
    assert read_keywords(tmp_path / "a.xlsx") == KEYWORDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("keyword\n\n", "no keywords"),
        ("Unit A,heaps\nUnit B,stacks", "none is headed keyword"),
        ("week,note\n1,revise", "none is headed keyword"),
        ("heaps\n&&", "line 2.*no word"),
        ("heaps " * 100, "400 characters"),
    ],
)
def test_what_cannot_be_read_is_explained(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "a.csv", content)


def test_keys_ignore_case_and_spacing():
    assert keyword_key(" Memory\u00a0 MANAGEMENT") == "memory management"
