"""Web addresses: one spelling for each page, and none with a secret in it."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

MAX_URL_LENGTH = 2000
_DEFAULT_PORTS = {"http": 80, "https": 443}
_IRRELEVANT_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    r"|phpsessid|jsessionid|aspsessionid\w*|session_?id|sessid|cfid|cftoken)(?:=.*)?"
    # Also the name of many a story id, so only a token counts.
    r"|(?:sid|session)=(?!\d{1,9}$).*",
    re.I,
)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*", re.I)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_NEEDS_ESCAPING = re.compile(r"[^A-Za-z0-9._~:/?#@!$&'()*+,;=%-]")
_USER_INFO = re.compile(r"(?<=://)[^/?#\s]+@")
_SECRET_PARAMETER = re.compile(r"([?&;][\w-]*(?:key|token|secret|password|signature|auth)=)[^&#\s]+", re.I)


def canonical_url(address: str, base: str = "") -> str | None:
    """The absolute address without what does not change the page. None if it is not http or https."""
    try:
        return _canonical(urljoin(base, address.strip()).partition("#")[0])
    except ValueError:
        return None


@lru_cache(maxsize=4096)  # the pages of one site share most of their links
def _canonical(url: str) -> str | None:
    parts = urlsplit(safe_url_string(url) if _NEEDS_ESCAPING.search(url) else url)
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or not parts.hostname.isascii():
        return None  # a host that is still not ASCII is no valid international name
    path = _SESSION_IN_PATH.sub("", _ESCAPE.sub(_plainest, parts.path)) or "/"
    if "/." in path:
        path = urlsplit(urljoin("http://host/", "/." + path)).path
    parameters = _ESCAPE.sub(_plainest, parts.query).split("&")
    kept = [
        parameter for parameter in parameters if parameter and not _IRRELEVANT_PARAMETER.fullmatch(parameter)
    ]
    kept.sort(key=lambda parameter: parameter.partition("=")[0])
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{parts.port}"
    canonical = urlunsplit((parts.scheme, host, path, "&".join(kept), ""))
    return canonical if len(canonical) <= MAX_URL_LENGTH else None


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def host_of(url: str) -> str:
    """Host and port: the unit of politeness. Empty when there is none."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""


def site_key(url: str) -> str:
    """Equal for the addresses of one site."""
    return host_of(url).removeprefix("www.")


def is_same_site(url: str, other: str) -> bool:
    return site_key(url) == site_key(other)


def ancestors(url: str) -> list[str]:
    """The folders above a page, nearest first."""
    parts = urlsplit(url)
    folders = parts.path.rstrip("/").split("/")[:-1]
    return [f"{parts.scheme}://{parts.netloc}{'/'.join(folders[:n])}/" for n in range(len(folders), 0, -1)]


def without_secrets(text: str) -> str:
    """Hide passwords and keys in any addresses in the text."""
    return _SECRET_PARAMETER.sub(r"\1***", _USER_INFO.sub("***@", text))
