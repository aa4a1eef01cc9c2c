"""A page as a tag path sequence: a code for each element, equal where elements look alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webmine.pages.markup.dom import Dom

Codes = NDArray[np.uint64]


@dataclass(slots=True)
class TagPaths:
    """Three codings, because sites mark their records in different ways. One entry an element."""

    plain: Codes  # the tags from the body down
    classed: Codes  # and the element's first class; an ancestor's would part odd rows from even ones
    placed: Codes  # and the tags and texts beside it, for flat markup without classes


def tag_paths(dom: Dom) -> TagPaths:
    count, tag = len(dom.tags), dom.tag_codes
    stems: dict[str, int] = {}
    class_numbers = {
        name: stems.setdefault(class_stem(name), len(stems)) for name in dict.fromkeys(dom.classes)
    }
    class_number = np.fromiter(map(class_numbers.__getitem__, dom.classes), np.intp, count)

    plain = inherited(dom, scramble((dom.depth << 20) + tag + 1))
    surroundings = np.zeros(count, np.intp)
    surroundings[1:] = (tag[:-1] << 21) + (dom.text_start[1:] > dom.text_start[:-1])
    surroundings[:-1] += tag[1:] << 1
    return TagPaths(
        plain=plain,
        classed=plain + scramble(class_number + (1 << 50)),
        placed=plain + scramble(surroundings + (1 << 51)),
    )


def class_stem(classes: str) -> str:
    """The first class without its number: "post-12 odd" and "post-13 even" are one kind."""
    return classes.lstrip().partition(" ")[0].rstrip("0123456789")


def inherited(dom: Dom, values: NDArray) -> NDArray:
    """For each element, the sum of its own value and its ancestors'."""
    changes = np.append(values, values[:1])
    np.subtract.at(changes, dom.end, values)
    return changes[:-1].cumsum()


def scramble(numbers: NDArray) -> Codes:
    """Spread numbers over 64 bits, so that sums of different sets of them differ."""
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
