"""Spider arguments, checked at the door. Scrapy itself would accept any typo."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Self

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from webmine.errors import InputError
from webmine.features.categories import MAX_CLUSTERS
from webmine.features.filtering import is_profile_name
from webmine.pages.markup.selection import Selector
from webmine.text.names import is_printable
from webmine.text.typed import ANSWERS, did_you_mean
from webmine.urls import absolute_url, without_secrets

_LARGEST = 10**18 - 1  # fits the store's integers
_MAX_NAME_LENGTH = 100


def argument(parse: Callable[[str], Any], default: Any = MISSING) -> Any:
    """A field of an Arguments class. `parse` raises ValueError with what the value must be."""
    return field(default=default, metadata={"parse": parse})


def whole_number(least: int, most: int = _LARGEST) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,19}", text) or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least}" + (f" to {most:,}" if most < _LARGEST else ""))
        return int(text)

    return parse


def share(text: str) -> float:
    if not re.fullmatch(r"0?[.,][0-9]+|0|1(?:[.,]0*)?", text):
        raise ValueError("a number from 0 to 1")
    return float(text.replace(",", "."))


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return text.lower()

    return parse


def yes_or_no(text: str) -> bool:
    if text.lower() not in ANSWERS:
        raise ValueError("yes or no")
    return ANSWERS[text.lower()]


def name(text: str) -> str:
    if not text or len(text) > _MAX_NAME_LENGTH or not is_printable(text):
        raise ValueError(f"a name of 1 to {_MAX_NAME_LENGTH} printable characters")
    return text


def web_address(text: str) -> str:
    url = absolute_url(text)
    if url is None:
        raise ValueError("an address that starts with http:// or https://")
    return url


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(f"a regular expression ({error})") from None


def css_selector(text: str) -> str:
    try:
        LexborHTMLParser("").css(text)
    except SelectolaxError:
        raise ValueError("a CSS selector") from None
    return text


def existing_path(text: str) -> Path:
    path = Path(text).expanduser()
    if not text or not path.exists():
        raise ValueError(f"a file that exists (looked from {Path.cwd()})")
    return path


def profile_file_or_name(text: str) -> Path:
    return Path(text) if is_profile_name(Path(text)) else existing_path(text)


def cookie_file(text: str) -> Path:
    """Its error does not repeat the text, which may be the cookies themselves."""
    if not os.path.isfile(path := Path(text).expanduser()):
        raise InputError(f"cookies must name a cookies.txt file that exists (looked from {Path.cwd()}).")
    return path


@dataclass(frozen=True, kw_only=True)
class Arguments:
    """What every spider takes."""

    collection: str = argument(name)
    cluster: bool = argument(yes_or_no, True)
    k: int | None = argument(whole_number(1, MAX_CLUSTERS), None)
    render: str | None = argument(one_of("never", "auto", "always"), None)
    wait_for: str | None = argument(css_selector, None)
    scroll: int = argument(whole_number(0), 0)
    profile: Path | None = argument(profile_file_or_name, None)
    keep: Literal["main", "all"] = argument(one_of("main", "all"), "main")
    css: str | None = argument(str, None)
    xpath: str | None = argument(str, None)
    fields: Path | None = argument(existing_path, None)
    cookies: Path | None = argument(cookie_file, None)

    def __post_init__(self) -> None:
        if self.css is not None and self.xpath is not None:
            raise InputError("Give css or xpath, not both.")
        if selector := self.selector:
            try:
                selector.matches("<p>")
            except ValueError as error:
                raise InputError(
                    f"{selector.kind}={selector.expression!r} is not a valid selector: {error}"
                ) from None

    @property
    def selector(self) -> Selector | None:
        if self.css is not None:
            return Selector("css", self.css)
        return None if self.xpath is None else Selector("xpath", self.xpath)

    @property
    def render_mode(self) -> str:
        return self.render or ("always" if self.wait_for or self.scroll else "auto")

    @classmethod
    def names(cls) -> set[str]:
        return {spec.name for spec in fields(cls)}

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        known = {spec.name: spec for spec in fields(cls)}
        values = {}
        for key, value in given.items():
            if key not in known:
                guess = did_you_mean(key, known)
                raise InputError(f"Unknown argument {key!r}.{guess} The arguments are: {', '.join(known)}.")
            try:
                values[key] = known[key].metadata["parse"](str(value).strip())
            except ValueError as error:
                raise InputError(f"{key} must be {error}, not {without_secrets(str(value))!r}.") from None
        for key, spec in known.items():
            if key not in values and spec.default is MISSING:
                raise InputError(f"The argument {key} is missing: add -a {key}=...")
        return cls(**values)
