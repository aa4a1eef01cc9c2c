"""Scrapyd's JSON API, as far as the timetable needs it.

Even on loopback a node needs a password: it runs any code it is sent, and lets any web page send it.
"""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

import requests

from webmine.errors import WebmineError
from webmine.urls import canonical_url, is_loopback

logger = logging.getLogger(__name__)
PROJECT = "webmine"
DEFAULT_ADDRESS = "http://127.0.0.1:6800"
PASSWORD_FILE = "node-password"
# To connect, and to answer. Before its first job a node lists the spiders, and answers nobody meanwhile.
_TIMEOUTS = (5, 60)


class NodeError(WebmineError):
    """The node is away, or said no."""


class NodeSilent(NodeError):
    """The node took the request, and gave no answer. It may have acted on it."""


@dataclass(frozen=True)
class Credentials:
    user: str
    password: str = field(repr=False)


class Load(NamedTuple):
    """Job ids, of all projects."""

    active: list[str]
    finished: list[str]


@dataclass(frozen=True)
class Node:
    address: str
    credentials: Credentials | None = field(default=None, repr=False)

    @classmethod
    def at(cls, url: str) -> Self:
        """The address may hold a user and password, which are kept apart so that they are never shown."""
        parts = urlsplit(url)
        own = Credentials(unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        return cls(str(canonical_url(url)).partition("?")[0].rstrip("/"), own)

    def load(self) -> Load:
        listed = self._ask("GET", "listjobs.json")
        try:
            pending, running, finished = (
                [job["id"] for job in listed[state]] for state in ("pending", "running", "finished")
            )
        except (KeyError, TypeError):
            raise NodeError(f"{self.address} does not answer like Scrapyd.") from None
        return Load(pending + running, finished)

    def submit(self, form: dict[str, Any]) -> None:
        self._ask("POST", "schedule.json", form | {"project": PROJECT})

    def _ask(self, method: str, service: str, form: Any = None) -> dict[str, Any]:
        auth = self.credentials and (self.credentials.user.encode(), self.credentials.password.encode())
        try:
            reply = send(method, f"{self.address}/{service}", data=form, auth=auth, timeout=_TIMEOUTS)
        except requests.ReadTimeout:
            raise NodeSilent(f"{self.address} gave no answer in {_TIMEOUTS[1]} seconds.") from None
        except requests.RequestException as error:
            raise NodeError(f"{self.address} cannot be reached ({type(error).__name__}).") from None
        if reply.status_code == 401:
            raise NodeError(
                f"{self.address} wants another password. Set SCRAPYD_USERNAME and SCRAPYD_PASSWORD."
            )
        try:
            answer = reply.json()
            if answer["status"] == "ok":
                return answer
            cause = str(answer["message"]).strip().splitlines()[-1]
        except (ValueError, LookupError, TypeError):
            raise NodeError(
                f"{self.address} does not answer like Scrapyd (HTTP {reply.status_code})."
            ) from None
        advice = " Deploy webmine to it with scrapyd-deploy." if cause.startswith("project ") else ""
        raise NodeError(f"{self.address} refused: {cause}.{advice}")


def find_credentials(directory: Path) -> Credentials | None:
    """From the variables that Scrapyd itself reads, or else the password that `webmine node` made."""
    password = os.environ.get("SCRAPYD_PASSWORD")
    with suppress(FileNotFoundError):
        password = password or (directory / PASSWORD_FILE).read_text().strip()
    return Credentials(os.environ.get("SCRAPYD_USERNAME") or "webmine", password) if password else None


def survey(nodes: list[Node], directory: Path, *, quiet: bool = False) -> dict[Node, Load]:
    """The nodes that answer, with their passwords. All are asked at once, so dead ones cost one timeout."""
    known = [replace(node, credentials=node.credentials or find_credentials(directory)) for node in nodes]
    with ThreadPoolExecutor(len(nodes)) as pool:
        asked = {node: pool.submit(node.load) for node in known}
    loads = {}
    for node, answer in asked.items():
        try:
            loads[node] = answer.result()
        except NodeError as error:
            logger.log(logging.DEBUG if quiet else logging.WARNING, "%s It is skipped.", error)
    return loads


def send(method: str, url: str, **options: Any) -> requests.Response:
    with requests.Session() as session:
        # http_proxy would get the password, and could not reach this machine anyway.
        session.trust_env = not is_loopback(urlsplit(url).hostname or "")
        return session.request(method, url, allow_redirects=False, **options)
