"""The examples of a topic, as users give them: a folder, a file, a list of addresses, or the addresses."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path

from webmine.errors import InputError
from webmine.files.address_lists import BARE_ADDRESS, address_rows, read_addresses, split_addresses
from webmine.files.saved_pages import files_under, read_file
from webmine.files.tables import TABLE_SUFFIXES
from webmine.outcomes import NotRead

logger = logging.getLogger(__name__)
LOOSE = ""  # the category of examples that are in no sub-folder
MAX_EXAMPLES = 2000
KEPT_CHARACTERS = 20_000
_IS_ADDRESS = re.compile(r"https?://", re.I)
_GOOD_NAME = re.compile(r"good|positive|relevant|on[-_ ]?topic", re.I)
_BAD_NAME = re.compile(
    r"(?:bad|negative|other|irrelevant)s?|(?:not|non|counter|off)(?:[-_ ].*|examples?|topic)?", re.I
)


@dataclass
class Examples:
    texts: dict[str, list[str]] = field(default_factory=dict)  # by category
    urls: list[str] = field(default_factory=list)  # still to be fetched


def read_examples(given: str) -> Examples:
    """Raises ValueError, with what it must be, when `given` is neither addresses nor a path."""
    if _IS_ADDRESS.match(given):
        return Examples(urls=split_addresses(given))
    path = Path(given).expanduser()
    if not given or not path.exists():
        raise ValueError(f"addresses, or a folder or file that exists (looked from {Path.cwd()})")
    if path.is_file() and _is_list(path):
        urls, left_out = read_addresses(path)
        for sentence in left_out:
            logger.warning("%s", sentence)
        return Examples(urls=urls)
    files = list(files_under(path, _refuse)) if path.is_dir() else [path]
    if len(files) > MAX_EXAMPLES:
        raise InputError(f"{path} holds {len(files):,} files; at most {MAX_EXAMPLES:,} examples are read.")
    examples = Examples()
    for file in files:
        folders = file.relative_to(path).parts[:-1]
        try:
            document = read_file(file)
        except NotRead as reason:
            logger.warning("The example %s is left out (%s).", file, reason)
            continue
        text = example_text(document.title, document.text)
        examples.texts.setdefault(folders[0] if folders else LOOSE, []).append(text)
    if not examples.texts:
        raise InputError(f"{path} holds no example that can be read. Give text, HTML or PDF files.")
    return examples


def example_text(title: str, text: str) -> str:
    return (text if text.startswith(title) else f"{title}\n{text}")[:KEPT_CHARACTERS]


def good_categories(categories: list[str], named: str | None) -> list[str]:
    """Those named; else those called `good` or the like; else all but those called `bad` or the like."""
    if named is None:
        marked = [name for name in categories if _GOOD_NAME.fullmatch(name)]
        return [*(marked or [name for name in categories if not _BAD_NAME.fullmatch(name)]), LOOSE]
    by_key = {name.casefold(): name for name in categories}
    wanted = [name.strip() for name in re.split("[,;]", named) if name.strip()]
    if unknown := [name for name in wanted if name.casefold() not in by_key]:
        folders = ", ".join(filter(None, categories)) or "none"
        raise InputError(f"good names {unknown[0]!r}, but the sub-folders of the examples are: {folders}.")
    return [*(by_key[name.casefold()] for name in wanted), LOOSE]


def _is_list(path: Path) -> bool:
    """A text file is one if half of its lines are addresses. Otherwise it is an example itself."""
    if path.suffix.lower() not in (".txt", ""):
        return path.suffix.lower() in (*TABLE_SUFFIXES, ".urls", ".list")
    rows = [row.unnamed or [row.values["url"]] for row in address_rows(path, lambda error: None)]
    listed = sum(any(_IS_ADDRESS.match(cell) or BARE_ADDRESS.fullmatch(cell) for cell in row) for row in rows)
    return 2 * listed >= len(rows) > 0


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")
