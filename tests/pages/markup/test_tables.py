import random

import pytest

from webmine.pages.reading import read_page


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ("<tr><th><th>a<th>b<tr><td>c<td><td>d", [["", "a", "b"], ["c", "", "d"]]),
        ("<tr><th colspan=2>a<th>b<tr><td>c<td>d<td>e", [["a", "", "b"], ["c", "d", "e"]]),
        ("<tr><td rowspan=2>a<td>b<tr><td>c<tr><td>d<td>e", [["a", "b"], ["", "c"], ["d", "e"]]),
        ("<thead><tr><th rowspan=9>a<th>b<tbody><tr><td>c<td>d", [["a", "b"], ["c", "d"]]),
        ("<tr><th><p>a<th><p>b<tr><td><p>c<td><p>d<p>e<br>f", [["a", "b"], ["c", "d e f"]]),
        ("<tr><th><th><h4>a</h4><th><h4>b</h4><tr><td>c<td><td>d", [["", "a", "b"], ["c", "", "d"]]),
        ("<tr><td>&nbsp;<td colspan=99999999>a<td colspan=x>b", [["a", "b"]]),
    ],
)
def test_every_cell_is_in_its_column(rows, cells):
    document = read_page(f"<table>{rows}</table>", markdown=True)
    assert [line.split("\t") for line in document.text.split("\n")] == cells
    header, _, *body = document.markdown.split("\n")
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in (header, *body)] == cells


@pytest.mark.parametrize("seed", range(20))
def test_any_spans_keep_each_cell_under_its_header(seed):
    chance, taken = random.Random(seed), set()
    html = "<table><tr>" + "".join(f"<th>c{column}" for column in range(5))
    for row in range(6):
        html += "<tr>"
        for column in range(5):
            if (row, column) not in taken:
                width = 1 + (column < 4 and (row, column + 1) not in taken and chance.random() < 0.3)
                height = chance.choice([1, 1, 2, 3])
                taken |= {(row + down, column + across) for down in range(height) for across in range(width)}
                html += f"<td colspan={width} rowspan={height}>{chance.choice(['', f'c{column}'])}"
    text = read_page(html).text
    assert text.count("c") == html.count(">c")
    for line in text.split("\n"):
        assert all(cell in ("", f"c{column}") for column, cell in enumerate(line.split("\t")))


def test_a_table_that_lays_out_the_page_keeps_its_paragraphs():
    paragraphs = "".join(f"<p>Paragraph {number} of the story.</p>" for number in range(9))
    text = read_page(f"<table><tr><td></td><td>Issue 4</td><td>{paragraphs}</td></tr></table>").text
    assert text.split("\n") == ["Issue 4", *(f"Paragraph {number} of the story." for number in range(9))]


@pytest.mark.parametrize(
    ("yes", "no", "words"),
    [
        ("<img src=a.png alt=Yes>", "<img src=b.png alt=No>", ("Yes", "No")),
        ("<svg aria-label=Included></svg>", "<svg><title>Extra</title></svg>", ("Included", "Extra")),
        ("<span title=Yes><i class=icon></i></span>", "<i></i><span class=sr-only>No</span>", ("Yes", "No")),
        ("<i class='fa fa-check fa-2x'></i>", "<i class='bi bi-x-lg'></i>", ("✓", "✗")),
        ("<svg><use href=i.svg#tick /></svg>", "<img src=/i/cross.png>", ("✓", "✗")),
    ],
)
def test_a_cell_with_only_an_icon_says_what_it_means(yes, no, words):
    html = f"<table><tr><th>Berth<th>Water<th>Power<tr><td>Quay<td>{yes}<td>{no}</table>"
    document = read_page(html, markdown=True)
    assert document.text.endswith("\t".join(["\nQuay", *words]))
    assert document.markdown.endswith("| Quay | {} | {} |".format(*words))
