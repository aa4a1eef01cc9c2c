"""Search engines: a query becomes a request, and a reply becomes hits. Nothing here does I/O."""

from webmine.engines.base import (
    Blocked,
    BotCheck,
    Engine,
    EngineRequest,
    Hit,
    Inconclusive,
    KeywordRefused,
    Reply,
    ResultPage,
    Throttled,
    UnknownLayout,
    Unreachable,
    collect_hits,
)
from webmine.engines.choice import ENGINES, choose_engines
