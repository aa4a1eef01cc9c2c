"""Decide between which blocks one segment ends and the next begins."""

import numpy as np

from webmine.pages.blocks import Blocks
from webmine.pages.dom import Flags


def find_boundaries(blocks: Blocks, content: Flags) -> Flags:
    """For each block, whether it begins a segment."""
    parents = blocks.dom.parent[blocks.outermost[blocks.element]]
    return np.append(True, (parents[1:] != parents[:-1]) | (content[1:] != content[:-1]))
