"""Search engines, one a file: a query becomes a request, and a reply becomes hits. Nothing here does I/O."""

from webmine.engines.base import Engine, EngineRequest, Hit, Reply, ResultPage
from webmine.engines.choice import ENGINES, choose_engines
from webmine.engines.failures import (
    Blocked,
    BotCheck,
    Inconclusive,
    KeywordRefused,
    Throttled,
    UnknownLayout,
    Unreachable,
)
from webmine.engines.paging import collect_hits

__all__ = [
    "ENGINES",
    "Blocked",
    "BotCheck",
    "Engine",
    "EngineRequest",
    "Hit",
    "Inconclusive",
    "KeywordRefused",
    "Reply",
    "ResultPage",
    "Throttled",
    "UnknownLayout",
    "Unreachable",
    "choose_engines",
    "collect_hits",
]
