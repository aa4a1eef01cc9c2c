import random

import docx
import openpyxl
import pytest

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import unit_subject
from webmine.features.reading_lists.syllabus.reading import MAX_LINES, read_syllabus

COURSE = {"Cells": ["Mitosis", "Osmosis"], "Plant life": ["Roots", "Seeds"]}
WHOLE = [
    *("3D printing", "802.11", "802.11 wireless LANs", "1984", "O(n)", "O(n log n)", "12 Angry Men"),
    *("2.4 GHz band", "5.1 surround sound", "E. coli", "printf(3)", "Dracula (1897)", "Unit testing"),
    *("Total internal reflection", "Chapter 11 bankruptcy", "Section 230", "24 hours", "a[i]", "__init__"),
    *("References", "-1", "4-stroke engine", "0.1 + 0.2", "Unit circle", "Iron (III)"),
    *("7 habits", "Part of speech", "SQL", ".NET", "*args", "The last 48 hours", "2's complement"),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.txt"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_syllabus(tmp_path / name)

    return read


def subjects(syllabus):
    return {unit_subject(unit).capitalize(): keywords for unit, keywords in syllabus.units.items()}


@pytest.mark.parametrize(
    "typed",
    [
        "Unit 1: Cells|1.1 Mitosis|1.2 Osmosis||Unit 2: Plant life (6 hours)|2.1 Roots|2.2 Seeds",
        "BIO 101|Autumn 2026||UNIT-I CELLS 9|Mitosis|Osmosis|"
        "UNIT II  PLANT LIFE  9|Roots|Seeds|TOTAL: 45 PERIODS",
        "Module One – Cells [4 hrs]|• Mitosis (2h)|•Osmosis - 2 hours|"
        "Module Two. Plant life|\uf0b7\tRoots|o\tSeeds",
        "1. Cells|1.1. Mitosis|1.2. Osmosis|2. Plant life 6 hours|2.1 Roots|2.2 Seeds",
        "1 Cells|1.1\tMitosis\t2|1.2\tOsmosis\t3|2 Plant life|2.1\tRoots\t1|2.2\tSeeds\t1|Total\t7",
        "Biology||1) Cells|a) Mitosis|b) Osmosis|2) Plant life|(i) Roots|(ii) Seeds",
        "I. Cells|  A. Mitosis|  B. Osmosis|II. Plant life|  A. Roots|  B. Seeds",
        "Cells|\tMitosis|\tOsmosis|Plant life|\tRoots|\tSeeds",
        "Cells|- Mitosis|- Osmosis||Plant life|- Roots|- Seeds",
        "- Cells|  - Mitosis|  - Osmosis|- Plant life|  - Roots|  - Seeds",
        "Cells:|Mitosis|Osmosis|Plant life (2 weeks):|Roots|Seeds",
        "Cells|=====|Mitosis|Osmosis||Plant life|==========|Roots|Seeds",
        "# Biology|## Cells|* Mitosis|* Osmosis|## Plant life|### Roots|### Seeds",
        "**Cells**|1. Mitosis|2. Osmosis|**Plant life** (3 hours)|1. Roots|2. Seeds",
        "Unit 1: Cells|Topics:|1 Mitosis|2 Osmosis|Unit 2: Plant life|Topics:|1 Roots|2 Seeds",
        "Part A|Unit 1: Cells|Week 1: Mitosis|Week 2: Osmosis|"
        "Part B|Unit 2: Plant life|Week 3: Roots|Week 4 Seeds",
        "Objectives:|1. To learn|Chapter 1 Cells|Mitosis; Osmosis|"
        "Chapter 2 Plant life|Roots; Seeds.|Text Books|1. Ray",
        "Unit\tTopic\tHours|Cells\tMitosis\t2|\tOsmosis\t1|Plant life\tRoots\t1|\tSeeds\t1|\tTotal\t5",
    ],
)
def test_ways_to_type_one_course(read, typed):
    assert subjects(read(typed.replace("|", "\r\n"))) == COURSE


@pytest.mark.parametrize(
    "saved",
    [
        "keyword;unit|Mitosis;Cells|Roots;Plant life|Osmosis;Cells|Seeds;Plant life|Total;4",
        'Unit,Topics|Unit 1: Cells (4 hours),"1.1 Mitosis|1.2 Osmosis"|'
        'Unit 2: Plant life,"- Roots|- Seeds"|Total,4',
        "Unit no,Unit name,Topic|1,Cells,Mitosis|1,Cells,Osmosis|2,Plant life,Roots|2,Plant life,Seeds",
        "Topic,Hours|Unit 1: Cells,|Mitosis,1|Osmosis,1|Unit 2: Plant life,|Roots,1|Seeds,1|Total hours,4",
        "keyword,unit|Mitosis,Cells|Osmosis,CELLS.|Roots,Plant life|Seeds,plant  life",
        "Cells,|,Mitosis|,Osmosis|Plant life,|,Roots|,Seeds",
    ],
)
def test_ways_to_save_one_course(read, saved):
    assert subjects(read(saved.replace("|", "\n"), "a.csv")) == COURSE


def test_merged_cells_in_excel(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Biology"], ["Week", "Topic"], [1, "Mitosis"], [None, 1984], [2, "Roots"], ["Total", 3]):
        workbook.active.append(row)
    workbook.active.merge_cells("A3:A4")
    workbook.save(tmp_path / "a.xlsx")
    assert read_syllabus(tmp_path / "a.xlsx").units == {"Week 1": ["Mitosis", "1984"], "Week 2": ["Roots"]}


def test_word_documents(tmp_path):
    outline, tabled = docx.Document(), docx.Document()
    outline.add_heading("Biology", 0)
    table = tabled.add_table(5, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Unit", "Topic"
    for row, (unit, topics) in zip((1, 3), COURSE.items(), strict=True):
        outline.add_heading(unit, 2)
        table.cell(row, 0).merge(table.cell(row + 1, 0)).text = unit
        for below, topic in enumerate(topics):
            outline.add_paragraph(topic, "List Bullet")
            table.cell(row + below, 1).text = topic
    for document in (outline, tabled):
        document.save(tmp_path / "a.docx")
        assert read_syllabus(tmp_path / "a.docx").units == COURSE


def test_a_week_with_nothing_under_it_is_a_topic(read):
    syllabus = read("Week 1: Mitosis\nWeek 2 - Roots (2 hours)")
    assert syllabus.units == {"Week 1": ["Mitosis"], "Week 2": ["Roots"]}


def test_a_wrapped_paragraph_of_topics(read):
    syllabus = read(
        "UNIT I LISTS 9\nAbstract data types – Sorting (quick, merge, heap, radix) – "
        "Doubly linked\nlists – Stacks."
    )
    topics = ["Abstract data types", "Sorting", "Doubly linked lists", "Stacks"]
    assert syllabus.units == {"UNIT I: LISTS": topics}


@pytest.mark.parametrize(
    ("line", "topics"),
    [
        ("Keys – Embedded SQL– Dynamic SQL –Views", ["Keys", "Embedded SQL", "Dynamic SQL", "Views"]),
        ("Merge sort. Binary search. Hashing.", ["Merge sort", "Binary search", "Hashing"]),
        ("Intro. Statistics", ["Intro. Statistics"]),
        ("Bose–Einstein and Fermi–Dirac gases", ["Bose–Einstein and Fermi–Dirac gases"]),
    ],
)
def test_topics_in_one_line(read, line, topics):
    assert read(f"Unit 1: Data\n{line}").units == {"Unit 1: Data": topics}


def named(syllabus):
    return {topic.keyword: list(topic.other_names) for topic in syllabus.topics}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Atomicity (transactions, rollback)|Joins"),
        ("a.txt", "Atomicity (transactions, rollback), Joins (pp. 12–19)"),
        ("a.txt", "Unit 1: SQL|1.1 Atomicity (transactions; rollback) (2 hours)|1.2 Joins (5 marks)"),
        ("a.md", "# SQL|- Atomicity (a.k.a. transactions, or rollback, 2 h) (Ch. 3)|- Joins (optional)"),
        ("a.txt", "Topic\tAlso|Atomicity\ttransactions, rollback|Joins\t"),
        ("a.csv", "keyword|Atomicity (transactions, rollback)|Joins (pages 3, 7)"),
        ("a.csv", "Unit;Topic;Other names|SQL;Atomicity (transactions);rollback, Transactions|SQL;Joins;-"),
        ("a.json", '[{"topic": "Atomicity", "also": ["transactions", "rollback"]}, {"topic": "Joins"}]'),
    ],
)
def test_ways_to_give_other_names(read, name, content):
    found = named(read(content.replace("|", "\n"), name))
    assert {topic: [*map(str.lower, names)] for topic, names in found.items()} == {
        "Atomicity": ["transactions", "rollback"],
        "Joins": [],
    }


def test_other_names_in_word_and_excel(tmp_path):
    rows = [("Topic", "Also"), ("Atomicity", "transactions\nrollback"), ("Joins (JOIN clause)", "")]
    document, workbook = docx.Document(), openpyxl.Workbook()
    table = document.add_table(0, 2)
    for row in rows:
        workbook.active.append(row)
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    for file, path in ((document, tmp_path / "a.docx"), (workbook, tmp_path / "a.xlsx")):
        file.save(path)
        assert named(read_syllabus(path)) == {
            "Atomicity": ["transactions", "rollback"],
            "Joins": ["JOIN clause"],
        }


def test_brackets_stay_where_they_tell_topics_apart_or_the_collection_has_them(read):
    syllabus = read("Java (island)\nJava (language)\nLogs (WAL)\nLocks (latches)").continuing({"logs (wal)"})
    assert named(syllabus) == {
        "Java (island)": [],
        "Java (language)": [],
        "Logs (WAL)": ["Logs", "WAL"],
        "Locks": ["latches"],
    }


def test_names_beside_several_topics_are_left_out(read):
    syllabus = read('topic,also\n"Logs\nLocks",WAL', "a.csv")
    assert named(syllabus) == {"Logs": [], "Locks": []} and syllabus.left_out[0][0] == "WAL"


def test_all_that_is_left_out_is_named(read):
    syllabus = read("Biology\nUnit 1: Cells\nMitosis\nUnit 2: Plants\nRoots\nmitosis\nUnit 3: Exam\nTotal 9")
    assert syllabus.left_out == [
        ("Biology", "above the first unit"),
        ("mitosis", "a repeat"),
        ("Unit 3: Exam", "a heading without topics"),
        ("Total 9", "a total"),
    ]


@pytest.mark.parametrize("mark", ["", "- ", "{n}. ", "{unit}.{n} ", "({n}) "])
@pytest.mark.parametrize("has_units", [False, True])
def test_keywords_that_only_look_marked_stay_whole(read, mark, has_units):
    for seed in range(25):
        keywords = random.Random(seed).sample(WHOLE, 8)
        lines = []
        for unit in (1, 2):
            lines += [f"Unit {unit}: Things"] * has_units
            lines += [mark.format(unit=unit, n=n) + keywords[4 * unit - 5 + n] for n in range(1, 5)]
        assert [topic.keyword for topic in read("\n".join(lines)).topics] == keywords


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("a\n" * (MAX_LINES + 1), "a.txt", "over 20,000 lines"),
        ("( " * 3000, "a.txt", "line 1: .* over 5,000 characters"),
        ("%PDF", "a.pdf", "Copy its text"),
        ("Cells\tMitosis\nCells\tOsmosis", "a.txt", "line 1: there are several columns"),
        ("Unit 1\nUnit 2", "a.txt", "no keywords"),
    ],
    ids=["long", "wide", "pdf", "columns", "empty"],
)
def test_refusals(read, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)
