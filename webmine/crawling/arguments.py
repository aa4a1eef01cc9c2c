"""Spider arguments, checked at the door. Scrapy itself would accept any typo.

A validator raises ValueError with what the value must be, such as "yes or no".
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError, WrapValidator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from webmine.errors import InputError
from webmine.pages.markup.selection import Selector
from webmine.text.corpus import MAX_CLUSTERS
from webmine.text.messages.wording import did_you_mean
from webmine.text.names import is_printable
from webmine.urls import absolute_url, without_secrets


def must_be(wanted: str, tidy: Callable[[str], str] = str.lower) -> WrapValidator:
    """Gives pydantic's check of the tidied text our words."""

    def validate(text: str, check: Callable[[str], Any]) -> Any:
        try:
            return check(tidy(text))
        except ValidationError:
            raise ValueError(wanted) from None

    return WrapValidator(validate)


def web_address(text: str) -> str:
    if url := absolute_url(text):
        return url
    raise ValueError("an address that starts with http:// or https://")


def _name(text: str) -> str:
    if not 0 < len(text) <= 100 or not is_printable(text):
        raise ValueError("a name of 1 to 100 printable characters")
    return text


def _css_selector(text: str) -> str:
    try:
        LexborHTMLParser("").css(text)
    except SelectolaxError:
        raise ValueError("a CSS selector") from None
    return text


def _existing_path(text: str) -> Path:
    if not text or not (path := Path(text).expanduser()).exists():
        raise ValueError(f"a file that exists (looked from {Path.cwd()})")
    return path


def _folder(text: str) -> Path:
    if not text or "\0" in text or os.path.isfile(path := os.path.expanduser(text)):
        raise ValueError("a folder")
    return Path(path)


def _file_or_name(text: str) -> Path:
    return Path(text) if re.fullmatch(r"[^./\\]+", text) else _existing_path(text)


def _cookie_file(text: str) -> Path:
    """Its error does not repeat the text, which may be the cookies themselves."""
    if not os.path.isfile(path := Path(text).expanduser()):
        raise InputError(f"cookies must name a cookies.txt file that exists (looked from {Path.cwd()}).")
    return path


# The upper limit is that of the store's integers.
Count = Annotated[int, Field(ge=0, lt=10**18), must_be("a whole number from 0")]
Limit = Annotated[int, Field(ge=1, lt=10**18), must_be("a whole number from 1")]
Clusters = Annotated[int, Field(ge=1, le=MAX_CLUSTERS), must_be(f"a whole number from 1 to {MAX_CLUSTERS}")]
Share = Annotated[
    float, Field(ge=0, le=1), must_be("a number from 0 to 1", lambda text: text.replace(",", "."))
]
YesOrNo = Annotated[bool, must_be("yes or no")]
Name = Annotated[str, PlainValidator(_name)]
ExistingPath = Annotated[Path, PlainValidator(_existing_path)]


class Arguments(BaseModel):
    """What every spider takes."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, arbitrary_types_allowed=True)

    collection: Name
    cluster: YesOrNo = True
    k: Clusters | None = None
    render: Annotated[Literal["never", "auto", "always"], must_be("one of never, auto, always")] | None = None
    wait_for: Annotated[str, PlainValidator(_css_selector)] | None = None
    scroll: Count = 0
    profile: Annotated[Path, PlainValidator(_file_or_name)] | None = None
    keep: Annotated[Literal["main", "all"], must_be("one of main, all")] = "main"
    css: str | None = None
    xpath: str | None = None
    fields: ExistingPath | None = None
    item_key: Name | None = None
    cookies: Annotated[Path, PlainValidator(_cookie_file)] | None = None
    mirror_to: Annotated[Path, PlainValidator(_folder)] | None = None

    def model_post_init(self, context: Any) -> None:
        if self.css is not None and self.xpath is not None:
            raise InputError("Give css or xpath, not both.")
        if selector := self.selector:
            try:
                selector.matches("<p>")
            except ValueError as error:
                typed = f"{selector.kind}={selector.expression!r}"
                raise InputError(f"{typed} is not a valid selector: {error}") from None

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
        return set(cls.model_fields)

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate({key: str(value).strip() for key, value in given.items()})
        except ValidationError as failure:
            error = min(failure.errors(), key=lambda error: error["type"] == "missing")
        key = str(error["loc"][0]) if error["loc"] else error["input"]  # a name that is not Unicode has none
        if error["type"] == "missing":
            raise InputError(f"The argument {key} is missing: add -a {key}=...")
        if key not in (known := cls.model_fields):
            guess = did_you_mean(key, known)
            raise InputError(f"Unknown argument {key!r}.{guess} The arguments are: {', '.join(known)}.")
        wanted = error.get("ctx", {}).get("error", "text")
        raise InputError(f"{key} must be {wanted}, not {without_secrets(str(given[key]))!r}.")
