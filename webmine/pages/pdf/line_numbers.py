"""Drop the numbers that count a page's lines in its margin, as in bills, transcripts and manuscripts."""

from bisect import bisect
from itertools import pairwise
from statistics import median, mode

from webmine.pages.pdf.reflow import PrintedLine, joined, level_rows, parts_of

_LEAST_LINE = 20  # characters in the usual line


def without_line_numbers(lines: list[PrintedLine]) -> list[PrintedLine]:
    parts = [part for line in lines for part in line.pieces or [line]]
    numbers = [part for part in parts if part.text.isdecimal() and len(part.text) <= 4]
    if not numbers or not (text := [part for part in parts if not part.text.isdecimal()]):
        return lines
    strays = len(text) // 10 + 1  # such as a running header, which may reach into the margin
    lefts, rights = sorted(part.left for part in text), sorted(part.right for part in text)
    left, right = lefts[min(strays, len(text) // 2)], rights[-1 - min(strays, len(text) // 2)]
    margins = [each for each in numbers if each.right < left], [each for each in numbers if each.left > right]
    dropped = {id(each) for margin in margins for each in _counting(margin, text)}
    if not dropped:
        return lines
    kept = ([part for part in parts_of(line) if id(part) not in dropped] for line in lines)
    return [
        line if len(rest) == len(parts_of(line)) else joined(rest)
        for line, rest in zip(lines, kept, strict=True)
        if rest
    ]


def _counting(numbers: list[PrintedLine], text: list[PrintedLine]) -> list[PrintedLine]:
    """The numbers, if they rise with the lines. Those of paragraphs, items and a table's rows do not."""
    if len(numbers) == 1:  # on a short page of which every fifth line is numbered
        beside = [part.text for part in text if abs(part.y - numbers[0].y) < part.size / 2]
        is_in_sentence = len(beside) == 1 and len(beside[0]) >= _LEAST_LINE and beside[0][0].islower()
        return numbers if is_in_sentence and int(numbers[0].text) % 5 == 0 else []
    numbers = sorted(numbers, key=lambda number: number.y)
    rises = [int(below.text) - int(above.text) for above, below in pairwise(numbers)]
    if not rises or (step := mode(rises)) not in (1, 2, 3, 4, 5, 10) or rises.count(step) < 0.7 * len(rises):
        return []
    pairs = [pair for pair, rise in zip(pairwise(numbers), rises, strict=True) if rise == step]
    slack = numbers[0].size / 2
    rows = [row for row in level_rows(text) if pairs[0][0].y - slack < row[0].y < pairs[-1][1].y + slack]
    heights = [row[0].y + slack for row in rows]
    between = [bisect(heights, below.y) - bisect(heights, above.y) for above, below in pairs]
    counted = list({id(number): number for pair in pairs for number in pair}.values())
    if step > 1:
        return counted if all(abs(count - step) <= step // 3 for count in between) else []
    if len(counted) < 3 or not rows or sum(count > 1 for count in between) > 0.3 * len(between):
        return []
    if len(counted) > 10 and between.count(0) > 2:
        return counted  # even empty lines have them
    lines = [max(row, key=lambda part: len(part.text)).text for row in rows]
    runs_on = sum(
        line[0].islower() or (above[-1].isalpha() and len(above) > 2 * _LEAST_LINE and "." in line)
        for above, line in pairwise(lines)
    )
    is_table = median(sum(len(part.text) > 2 for part in row) for row in rows) > 1 + (len(counted) > 20)
    is_prose = median(map(len, lines)) >= _LEAST_LINE and runs_on >= 0.15 * len(lines)
    return counted if is_prose and not is_table else []
