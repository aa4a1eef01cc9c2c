"""The keys in the queries of start addresses. Only the wire sees one: all else has a mask in its place.

A parameter's only key at a site is masked as `***`, so that a new key finds the same pages. Where a key
may be what tells pages apart, its mask ends in a short hash.
"""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import unquote

from webmine.urls import MASK, absolute_url, is_key_name, keys_in, site_key

_VALUE = r"[^&#\s\"'<>\\]+"
_NESTED_VALUE = r"(?:(?!%26)[^&#\s\"'<>\\])+"  # in an address that is itself a parameter
_HASHED_MASK = re.compile(r"(?:\*|%2A){3}([0-9a-f]{8})")
_LOGIN = re.compile(r"\w+://([^/?#]*@)")
_UNMISTAKABLE = 12  # characters, from which a key is masked even without its name


class SiteKeys:
    def __init__(self) -> None:
        self._masks: dict[tuple[str, str], str] = {}  # by name and unescaped key
        self._usual: dict[str, str] = {}  # the keys that are masked as ***, by name
        self._by_hash: dict[str, str] = {}
        self._names: set[str] = set()

    def add(self, name: str, keys: set[str]) -> None:
        self._names.add(name)
        for key in keys:
            self._by_hash[_hash(key)] = key
            if len(keys) == 1 and is_key_name(name):
                self._usual.setdefault(name, key)
            self._masks.setdefault(
                (name, unquote(key)), MASK if self._usual.get(name) == key else MASK + _hash(key)
            )

    def mask(self, text: str, url: str = "") -> str:
        """`url` is the masked address that the text came from, whose keys it may repeat anywhere."""

        def masked(found: re.Match[str]) -> str:
            name, sign, value = found.groups()
            key = unquote(value if sign == "=" else unquote(value))
            return name + sign + self._masks.get((name.lower(), key), value)

        text = self._parameters(f"(?<==){_VALUE}|(?<!=){_NESTED_VALUE}").sub(masked, text)
        own = (self._by_hash.get(found, "") for found in _HASHED_MASK.findall(url))
        for key in (*self._usual.values(), *own):
            if len(key) >= _UNMISTAKABLE:
                text = text.replace(key, MASK + _hash(key))
        return text

    def unmask(self, text: str) -> str:
        def unmasked(found: re.Match[str]) -> str:
            name, sign, mask = found.groups()
            return name + sign + self._usual.get(name.lower(), mask)

        text = _HASHED_MASK.sub(lambda found: self._by_hash.get(found[1], found[0]), text)
        return self._parameters(r"(?:\*|%2A){3}(?![0-9a-f])").sub(unmasked, text)

    def _parameters(self, value: str) -> re.Pattern[str]:
        return re.compile(f"({'|'.join(sorted(self._names))})(=|%3D)({value})", re.I)


class Keys:
    """A key belongs to its site, with or without `www.`. One that was given for https never goes by http.

    >>> keys = Keys()
    >>> keys.learn(["https://a.example/?key=title&api_key=sesame"])
    ['https://a.example/?key=title&api_key=***']
    >>> keys.at("https://www.a.example/").unmask("/next?api_key=***"), keys.at("https://b.example/")
    ('/next?api_key=sesame', None)
    """

    def __init__(self) -> None:
        self._sites: dict[tuple[str, str], SiteKeys] = {}

    def learn(self, urls: Iterable[str]) -> list[str]:
        """Return the addresses with masks in place of their keys."""
        urls = list(urls)
        found: dict[tuple[str, str, str], set[str]] = {}
        for url in urls:
            for name, key in keys_in(url):
                scheme, site = _site(url)
                for allowed in {scheme, "https"}:
                    found.setdefault((allowed, site, name.lower()), set()).add(key)
        for (scheme, site, name), keys in found.items():
            self._sites.setdefault((scheme, site), SiteKeys()).add(name, keys)
        return list(map(self.mask, urls))

    def at(self, url: str) -> SiteKeys | None:
        return self._sites.get(_site(url)) if self._sites else None

    def mask(self, url: str) -> str:
        return site.mask(url) if (site := self.at(url)) else url

    def mask_all(self, text: str) -> str:
        """Mask the keys of every site, in a text that may speak of any."""
        for site in self._sites.values():
            text = site.mask(text)
        return text


def without_keys_of(urls: Iterable[str], text: str) -> str:
    """The text without the keys and logins of these addresses, which an import has stored as they came.

    >>> without_keys_of(["http://me:pw@a.test/?token=abc"], "http://me:pw@a.test/?token=abc, ?token=yours")
    'http://a.test/?token=***, ?token=yours'
    """
    for url in urls:
        if "@" in url and (login := _LOGIN.match(url)):
            text = text.replace(f"://{login[1]}", "://")
        for name, key in keys_in(url) if "=" in url else ():
            text = text.replace(f"{name}={key}", f"{name}={MASK}")
            text = text.replace(key, MASK) if len(key) >= _UNMISTAKABLE else text
    return text


def _site(url: str) -> tuple[str, str]:
    root = absolute_url("/", url) or ""
    return root.partition(":")[0], site_key(root)


def _hash(key: str) -> str:
    return hashlib.sha256(unquote(key).encode(errors="replace")).hexdigest()[:8]
