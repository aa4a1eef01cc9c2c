"""Scrapyd's JSON API, as far as the timetable needs it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

import requests
from requests.auth import HTTPBasicAuth

from webmine.errors import WebmineError
from webmine.features.scheduling.credentials import Credentials
from webmine.urls import canonical_url, is_loopback

PROJECT = "webmine"
DEFAULT_PORT = 6800
DEFAULT_ADDRESS = f"http://127.0.0.1:{DEFAULT_PORT}"
# To connect, and to answer. Before its first job a node lists the spiders, and answers nobody meanwhile.
_TIMEOUTS = (5, 60)


class NodeError(WebmineError):
    """The node is away, or said no."""


class NodeSilent(NodeError):
    """The node took the request, and gave no answer. It may have acted on it."""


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

    def load(self, usual: Credentials | None) -> Load:
        listed = self._ask("GET", "listjobs.json", usual)
        try:
            ids = {
                state: [job["id"] for job in listed[state]] for state in ("pending", "running", "finished")
            }
        except (KeyError, TypeError):
            raise NodeError(f"{self.address} does not answer like Scrapyd.") from None
        return Load(ids["pending"] + ids["running"], ids["finished"])

    def submit(
        self,
        usual: Credentials | None,
        job_id: str,
        spider: str,
        arguments: dict[str, str],
        settings: dict[str, str],
    ) -> None:
        form = [("project", PROJECT), ("spider", spider), ("jobid", job_id), *arguments.items()]
        form += [("setting", f"{name}={value}") for name, value in settings.items()]
        self._ask("POST", "schedule.json", usual, form)

    def _ask(self, method: str, service: str, usual: Credentials | None, form: Any = None) -> dict[str, Any]:
        own = self.credentials or usual
        auth = HTTPBasicAuth(own.user.encode(), own.password.encode()) if own else None
        try:
            with requests.Session() as session:
                # http_proxy would get the password, and could not reach this machine's node anyway.
                session.trust_env = not is_loopback(urlsplit(self.address).hostname or "")
                url = f"{self.address}/{service}"
                reply = session.request(
                    method, url, data=form, auth=auth, timeout=_TIMEOUTS, allow_redirects=False
                )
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
