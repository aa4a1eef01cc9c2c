"""The forms that start a crawl or an import. A value reaches a spider only through a field listed here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from webmine.errors import InputError
from webmine.store.prepared import site_of
from webmine.text.names import is_printable

IMPORT = "import"  # stands where a crawl has its spider's name


@dataclass(frozen=True)
class FormField:
    name: str  # of the spider's argument
    label: str
    kind: Literal["text", "number", "lines", "words", "choice", "file", "files"] = "text"
    hint: str = ""
    default: str = ""
    placeholder: str = ""
    choices: tuple[tuple[str, str], ...] = ()  # value and text
    is_wide: bool = False
    is_required: bool = False

    @property
    def is_upload(self) -> bool:
        return self.kind in ("file", "files")


@dataclass(frozen=True)
class Form:
    spider: str
    heading: str
    introduction: str
    fields: tuple[FormField, ...]
    options: tuple[FormField, ...]  # folded away

    @property
    def all_fields(self) -> tuple[FormField, ...]:
        return self.fields + self.options

    def typed(self, sent: Mapping[str, str]) -> dict[str, str]:
        """What was sent for the fields that are no uploads."""
        return {field.name: sent.get(field.name, "") for field in self.all_fields if not field.is_upload}

    def arguments(self, given: Mapping[str, object]) -> dict[str, str]:
        """The fields' values without the empty ones, and the collection's usual name."""
        values = {}
        for field in self.all_fields:
            if value := str(given.get(field.name, "")).strip():
                if field.choices and value not in dict(field.choices):
                    raise InputError(f"{field.name} has no choice {value!r}.")
                values[field.name] = (
                    "|".join(map(re.escape, value.split())) if field.kind == "words" else value
                )
            elif field.is_required:
                raise InputError(f"{field.name} must not be empty.")
        if self.spider == "site" and not values.keys() & {"url", "urls"}:
            raise InputError("Give a start address, or a file of addresses.")
        if not is_printable(values.get("collection", "")):
            raise InputError("collection must be a name of printable characters.")
        site = (
            site_of(values["url"].split()[0])
            if self.spider in ("site", "iterate") and "url" in values
            else ""
        )
        return {"collection": site or ("files" if self.spider == IMPORT else self.spider)} | values

    def with_label(self, cause: str) -> str:
        """A complaint, with the field's label where it begins with the argument's name."""
        name, _, rest = cause.partition(" ")
        return next((f"“{field.label}” {rest}" for field in self.all_fields if field.name == name), cause)


def _collection(placeholder: str) -> FormField:
    return FormField("collection", "Keep in the collection", placeholder=placeholder)


_KEEP = FormField(
    "keep", "Text to keep", "choice", choices=(("", "The main text"), ("all", "All visible text"))
)
_READING = (
    _KEEP,
    FormField("css", "Or only this part", hint="A CSS selector", placeholder="#content"),
    FormField("item_key", "Name items by the field", placeholder="Their link"),
    FormField(
        "render",
        "Run a page’s scripts",
        "choice",
        choices=(("", "When it needs them"), ("always", "Always"), ("never", "Never")),
    ),
)
_BOUNDS = (
    FormField("depth", "Clicks from the start", "number", placeholder="Any"),
    FormField("allow", "Only addresses with", "words", "Any of these words", placeholder="/news/ /blog/"),
    FormField("deny", "No addresses with", "words", "Any of these words", placeholder="/print/ ?sort="),
)

FORMS = {
    "site": Form(
        "site",
        "Crawl a site",
        "Every page of a site, nearest the start first, as clean text. The crawler obeys robots.txt.",
        (
            FormField(
                "url",
                "Start address",
                "lines",
                "A page, a sitemap or a feed. Give several on a line each.",
                placeholder="https://example.org/",
                is_wide=True,
            ),
            FormField("max_pages", "Pages at most", "number", default="500", placeholder="All"),
            _collection("The site’s name"),
        ),
        (
            FormField(
                "urls", "Or a file of addresses", "file", "To read only those, allow 0 clicks.", is_wide=True
            ),
            *_BOUNDS,
            *_READING,
        ),
    ),
    "archive": Form(
        "iterate",
        "Walk an archive",
        "Documents whose addresses differ only in a number or a date.",
        (
            FormField(
                "url",
                "Address",
                hint="Put {n} for the number, or the like of {date:%d-%m-%Y} for the date.",
                placeholder="https://example.org/reports/{n}.pdf",
                is_wide=True,
                is_required=True,
            ),
            FormField("first", "From", hint="A number, or a date as 2024-01-31", placeholder="1"),
            FormField("last", "To", placeholder="The archive’s end"),
            _collection("The site’s name"),
        ),
        (
            FormField("step", "In steps of", "number", placeholder="1"),
            FormField("follow", "Links to the documents", hint="A CSS selector, if each address is an index"),
            FormField("form", "Form to send", hint="If the archive wants a POST", placeholder="id={n}"),
            *_READING,
        ),
    ),
    "court": Form(
        "judis",
        "Fetch the court’s judgments",
        "The Supreme Court of India’s archive, with each judgment’s date, parties, judges and citations.",
        (
            FormField(
                "first", "From number", default="1", hint="Or “next”, to go on after the highest stored"
            ),
            FormField("last", "To number", "number", default="200"),
            _collection("judis"),
        ),
        (FormField("url", "A mirror’s address", hint="Put {n} for the number.", is_wide=True),),
    ),
    "focused": Form(
        "focused",
        "Find more like these",
        "A focused crawl learns a topic from a few pages, and follows the links that promise more of it.",
        (
            FormField(
                "examples",
                "Addresses of example pages",
                "lines",
                "Five to ten, on a line each. Or tick stored pages in a collection’s Search.",
                is_wide=True,
            ),
            FormField("max_pages", "Pages to fetch", "number", default="300", placeholder="1000"),
            _collection("focused"),
        ),
        (
            FormField("url", "Start from", "lines", placeholder="The examples themselves", is_wide=True),
            FormField("threshold", "Least relevance", hint="From 0 to 1", placeholder="0.5"),
            *_BOUNDS[1:],
            *_READING,
        ),
    ),
    "import": Form(
        IMPORT,
        "Import your files",
        "Saved pages, PDF, Word, PowerPoint, EPUB, text and WARC files, or a table with a text column.",
        (FormField("files", "Files", "files", is_wide=True, is_required=True), _collection("files")),
        (
            _KEEP,
            FormField(
                "date_order",
                "01/02/2024 in a table is",
                "choice",
                choices=(("", "As its other dates show"), ("dmy", "1 February"), ("mdy", "January 2")),
            ),
        ),
    ),
}
