"""Claims and ends turns in the store, many hosts to a transaction."""

import asyncio
import time

from webmine.crawling.session import Postponed, Session
from webmine.store.frontier import hosts

_GATHERING_A_HOST, _MOST_GATHERING = 0.001, 0.06  # seconds; less than hosts.CLAIM_AHEAD


class Claims:
    """A host has at most one claim at a time here, since its requests hold a lock."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._answered: dict[str, float] = {}
        self._delays: dict[str, float] = {}
        self._replies: dict[str, asyncio.Future[hosts.Turn]] = {}
        self._gathering = 0.0
        self._writing: asyncio.Task[None] | None = None

    async def claim(self, host: str, delay: float, hosts_at_work: int) -> hosts.Turn:
        self._gathering = min(hosts_at_work * _GATHERING_A_HOST, _MOST_GATHERING)
        reply = self._replies[host] = asyncio.get_running_loop().create_future()
        self._delays[host] = delay
        self._write_soon()
        return await reply

    def end(self, host: str) -> None:
        """Nobody waits for this. If the run ends or dies first, its turns are ended then."""
        self._answered[host] = time.monotonic()
        self._write_soon()

    def _write_soon(self) -> None:
        if self._writing is None or self._writing.done():
            self._writing = asyncio.ensure_future(self._write())

    async def _write(self) -> None:
        session = self._session
        while self._answered or self._delays:
            answered, delays, replies = self._answered, self._delays, self._replies
            self._answered, self._delays, self._replies = {}, {}, {}
            turns = {}
            try:
                if not session.is_stopping:
                    turns = await session.write(hosts.exchange_turns, session.run_id, answered, delays)
            except Postponed:
                pass
            except Exception as error:
                session.halt(error)
            for host, reply in replies.items():
                if reply.cancelled():
                    self._answered[host] = time.monotonic()
                elif host in turns:
                    reply.set_result(turns[host])
                else:
                    reply.set_exception(Postponed())
            await asyncio.sleep(self._gathering)
