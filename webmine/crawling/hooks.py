"""Where features take part in a crawl. They register in their `hooks.py`, which need not import Scrapy."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from webmine.registry import Hook

if TYPE_CHECKING:
    from webmine.crawling.run import Run

Work = Callable[["Run"], None]


class ClosingStep(NamedTuple):
    name: str  # as in "the clustering failed"
    work: Work
    needs_pages: bool  # it is left out if a plain spider has stored none


opening: Hook[Work] = Hook()  # before anything is fetched; a WebmineError refuses the run
tidying: Hook[Work] = Hook()  # in a thread, once every page is stored, also without the closing pipeline
closing_steps: Hook[ClosingStep] = Hook()  # after that: the closing pipeline's analysis


def closing_step(name: str, order: int, needs_pages: bool = True) -> Callable[[Work], ClosingStep]:
    """A decorator. A step adds what it has to show to `run.summary`."""
    return lambda work: closing_steps.register(order)(ClosingStep(name, work, needs_pages))
