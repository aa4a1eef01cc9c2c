"""Web addresses: as they are fetched, as keys for duplicates, and as they are shown without secrets."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

MAX_URL_LENGTH = 2000
MASK = "***"
_DEFAULT_PORTS = {"http": 80, "https": 443}
# These names also number stories, talks and sittings, so they go only when the value is a long token.
_MAYBE_SESSION = r"(?:sid|sess(?:ion)?_?id|session)"
_TOKEN = r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{26,}"
_SESSION = rf"(?:phpsessid|jsessionid|aspsessionid\w*)=[^/;&]*|{_MAYBE_SESSION}={_TOKEN}"
_IRRELEVANT_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    rf"|cftoken)(?:=.*)?|{_SESSION}",
    re.I,
)
_SESSION_IN_PATH = re.compile(rf";(?:{_SESSION})(?=[/;]|$)", re.I)
_DOUBTFUL_SPELLING = re.compile(rf"[?&;](?:{_MAYBE_SESSION}|cfid)=|\?.*%[89A-F]|[^:]//", re.I)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_NEEDS_ESCAPING = re.compile(r"[^A-Za-z0-9._~:/?#@!$&'()*+,;=%-]")
# Most links have no login, usual port or character to escape, and so need not be taken apart.
_PLAIN = re.compile(
    r"https?://[a-z0-9.-]+(?::(?!80/|443/)(?:[1-9][0-9]{0,3}|[1-5][0-9]{4}))?"
    r"/[A-Za-z0-9_.~/+,:@-]*(?:\?[A-Za-z0-9_.~/+,:@=&%;-]+)?"
)
_USER_INFO = re.compile(r"(?<=://)[^/?#\s]+@")
_PARAMETER = re.compile(r"(?<=[?&;])([A-Za-z0-9_-]+)=(?=([^&#\s\"'<>\\]+))")
_KEY_NAME = re.compile(
    r"(?!.*(?:page|paging|pagination|next|prev|continu|resum|cursor|scroll|sync|skip))"  # these turn pages
    r"(?:.*(?:token|secret|passw(?:or)?d|signature|credential|auth|authorization)|pwd|jwt"
    r"|.*(?:api|app|access|auth|client|consumer|dev|licen[cs]e|private|secret|subscription|user|ws)[_-]?key)",
    re.I,
)
# These names also sort lists and number documents, so they hold a key only if the value looks like one.
_MAYBE_KEY_NAME = re.compile(r"(?!.*(?:page|next|start|sort))(?:.*key|sig|appid)", re.I)
_LIKE_A_KEY = re.compile(r"(?=.*\d|.*[a-z][A-Z].*[A-Z]{2})(?=.*[A-Za-z]).{16,}")


def absolute_url(address: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """Return what a browser would ask for: the address as written, without its fragment or password.

    `encoding` is that of the page with the link, in which the query is sent. The result is None for
    anything but an http or https address of at most MAX_URL_LENGTH characters.
    """
    written = address.strip().partition("#")[0]
    try:
        url = _origin(base) + written if written[:1] == "/" and written[:2] != "//" else written
        if len(url) <= MAX_URL_LENGTH and "/." not in url and _PLAIN.fullmatch(url):
            return url
        reference, mark, query = written.partition("?")
        query = _NOT_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
        return _escaped(_joined(base, reference + mark + query))
    except ValueError:
        return None


def resolve(base: str, href: str) -> str | None:
    """The address that href names, as written; None when it is empty, malformed or not a web address."""
    if not href or _PLAIN.fullmatch(href):
        return href or None
    try:
        address = urljoin(base, href)
        return address if urlsplit(address).scheme in ("http", "https", "") else None
    except ValueError:
        return None


def canonical_url(address: str, base: str = "") -> str | None:
    """Return the key that all spellings of one address share. It is for finding duplicates only."""
    url = absolute_url(address, base)
    return _key(url) if url and ("?" in url or "%" in url or ";" in url) else url


def keys_of(urls: list[str]) -> list[str]:
    return [canonical_url(url) or url for url in urls]


def doubtful_stem(key: str) -> str | None:
    """Return the key's host and path, if only the page's text can tell whether the rest names a page.

    That holds for a short session id, a query that is not ASCII, and a doubled slash.
    """
    return stem_of(key) if _DOUBTFUL_SPELLING.search(key) else None


def stem_of(key: str) -> str:
    return re.sub("/+", "/", re.split("[?;]", key)[0])


@lru_cache(maxsize=64)
def _origin(base: str) -> str:
    return _joined(base, "/").removesuffix("/")


def _joined(base: str, reference: str) -> str:
    """Resolve a reference by RFC 3986. urljoin would drop the empty segments of a path such as //a//b."""
    here, there = urlsplit(base), urlsplit(reference)
    scheme, host, path = there.scheme or here.scheme, there.netloc, there.path
    query = f"?{there.query}" if "?" in reference else ""
    if not host and scheme == here.scheme:
        host = here.netloc
        if not path:
            path, query = here.path, query or (here.query and f"?{here.query}")
        elif not path.startswith("/"):
            path = f"{here.path.rpartition('/')[0]}/{path}"
    if not host:
        raise ValueError("no host")
    return f"{scheme}://{host.rpartition('@')[2]}{path}{query}"


@lru_cache(maxsize=4096)  # the pages of one site share most of their links
def _escaped(url: str) -> str | None:
    parts = urlsplit(safe_url_string(url) if _NEEDS_ESCAPING.search(url) else url)
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or not parts.hostname.isascii():
        return None  # a host that is still not ASCII is no valid international name
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{parts.port}"
    escaped = f"{parts.scheme}://{host}{_without_dots(parts.path)}{'?' if '?' in url else ''}{parts.query}"
    return escaped if len(escaped) <= MAX_URL_LENGTH else None


def _without_dots(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if dots in (".", "..") else kept)


@lru_cache(maxsize=4096)
def _key(url: str) -> str:
    parts = urlsplit(url)
    path = _without_dots(_SESSION_IN_PATH.sub("", _ESCAPE.sub(_plainest, parts.path)))
    parameters = _ESCAPE.sub(_plainest, parts.query).split("&")
    kept = [
        parameter for parameter in parameters if parameter and not _IRRELEVANT_PARAMETER.fullmatch(parameter)
    ]
    if "cftoken=" in parts.query.lower():  # ColdFusion's session is this pair
        kept = [parameter for parameter in kept if not parameter.lower().startswith("cfid=")]
    kept.sort(key=lambda parameter: parameter.partition("=")[0])
    return urlunsplit((parts.scheme, parts.netloc, path, "&".join(kept), ""))


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


@lru_cache(maxsize=4096)
def host_of(url: str) -> str:
    """Host and port: the unit of politeness. Empty when there is none."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""


def endpoint_of(url: str) -> str:
    """Host and port, however they are spelled. The usual ports of http and https count as one."""
    return host_of(absolute_url("/", url) or "")


def is_loopback(hostname: str) -> bool:
    """Whether the name or number means this machine, which no proxy can reach for us."""
    try:
        address = ipaddress.ip_address(hostname)
    except ValueError:
        return f".{hostname.rstrip('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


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


def without_login(url: str) -> str:
    """Return the address without the user and password before its host."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


def is_key_name(name: str) -> bool:
    """Whether a parameter's name alone says that it holds a key."""
    return bool(_KEY_NAME.fullmatch(name))


def keys_in(text: str) -> list[tuple[str, str]]:
    """The name and value of each parameter that holds a key, and neither a mask nor a placeholder."""
    return [
        (name, value)
        for name, value in _PARAMETER.findall(text)
        if not value.startswith(MASK) and "{" not in value
        if is_key_name(name) or (_MAYBE_KEY_NAME.fullmatch(name) and _LIKE_A_KEY.fullmatch(value))
    ]


def without_secrets(text: str) -> str:
    """Hide passwords and keys in any addresses in the text."""
    for name, key in keys_in(text):
        text = re.sub(rf"(?<=[?&;]){name}={re.escape(key)}[^&#\s]*", f"{name}={MASK}", text)
    return _USER_INFO.sub(f"{MASK}@", text)
