"""Work out, from a page's true main text, how much of each block belongs to it."""

import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

WORD = re.compile(r"\w+")
_SEED = 3  # words that must agree before a match is followed
_CANDIDATES = 30
_NEARBY = 25


def matched_shares(texts: list[str], truth: str) -> NDArray:
    """For each text, the share of its words that the truth uses. A repeated passage is used once."""
    words_of = [WORD.findall(text.lower()) for text in texts]
    page = [word for words in words_of for word in words]
    used = _align(page, WORD.findall(truth.lower()))
    sizes = np.array([len(words) for words in words_of])
    return np.bincount(np.arange(len(texts)).repeat(sizes), used, len(texts)) / np.maximum(sizes, 1)


def _align(page: list[str], truth: list[str]) -> list[bool]:
    places = defaultdict(list)
    for place in range(len(page) - _SEED + 1):
        places[tuple(page[place : place + _SEED])].append(place)
    used = [False] * len(page)
    at = previous = 0
    while at < len(truth):
        free = [place for place in places.get(tuple(truth[at : at + _SEED]), ()) if not used[place]]
        free = sorted(free, key=lambda place: abs(place - previous))[:_CANDIDATES]
        nearby = range(previous, min(previous + _NEARBY, len(page)))
        free = [place for place in nearby if page[place] == truth[at] and not used[place]] + free
        runs = [_run_length(page, place, truth, at) for place in free]
        if runs:
            # A match far from the last one must be clearly longer to be believed.
            merit = [run - 3 * (place not in nearby) for run, place in zip(runs, free, strict=True)]
            best = merit.index(max(merit))
            previous = free[best] + runs[best]
            used[free[best] : previous] = [True] * runs[best]
            at += runs[best]
        else:
            at += 1
    return used


def _run_length(page: list[str], place: int, truth: list[str], at: int) -> int:
    length, longest = 0, min(len(page) - place, len(truth) - at)
    while length < longest and page[place + length] == truth[at + length]:
        length += 1
    return length


def snippet_labels(texts: list[str], wanted: list[str], unwanted: list[str]) -> NDArray:
    """1 for a text that holds a wanted snippet, 0 for an unwanted one, and NaN where nothing is known."""
    flat = [" ".join(text.split()) for text in texts]
    labels = np.full(len(texts), np.nan)
    for snippet in unwanted:
        labels[[" ".join(snippet.split()) in text for text in flat]] = 0
    for snippet in wanted:
        holders = [number for number, text in enumerate(flat) if " ".join(snippet.split()) in text]
        if holders:
            labels[max(holders, key=lambda number: len(flat[number]))] = 1
    return labels
