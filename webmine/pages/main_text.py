"""Tell the content blocks of a page from its noise."""

from webmine.pages.blocks import Blocks
from webmine.pages.dom import Flags
from webmine.pages.plain import plain_content


def find_content(blocks: Blocks) -> Flags:
    return plain_content(blocks)
