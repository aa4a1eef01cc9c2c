"""Reword a message for someone in a browser, who has no command line and no settings.

This is done where a message is shown, since the store also holds those of runs that a terminal started.
"""

import re

from webmine.errors import in_app

_IN_THE_APP = {
    r"(?<!\S)(?!https?:)\S*[/\\]uploads[/\\][0-9a-f]{16}[/\\]": "",  # an upload is known by its name
    r"Run `webmine cluster`(?: first)?\.": "Sort the pages under Categories first.",
    r"`webmine cluster` looks": "“Cluster again” looks",
    r"Try the query with `webmine find` first": "Try the query under Search first",
    r"Save one with `webmine find --save NAME`": "Save one under Search",
    r"`webmine filter URL --explain` shows why": "The profile blocks all of it",
    r"`webmine export fetches` has": "The fetches table under Downloads has",
    r"Import again with --date-order[^.]*": "Import again, with their order under More options",
    r"import a `label` column, or give `webmine evaluate`[^.]*": "import a table with a label column",
    r"Run with Chromium, its driver and render=auto": "The workbench needs Chromium to read it",
    r"With Tesseract installed[^.]*": "The workbench needs Tesseract to read it",
    r"Check engine_url and the network\.": "Check the network and try again, or choose another engine.",
    r"Check engine(?: and engine)?_url[^.]*\.": "Try later, or choose another engine.",
    r"(refused the search\.) (?!.*another engine)": r"\1 Until that is mended, choose another engine. ",
    r", or raise the time limit that the detail names|,? raise DOWNLOAD_DELAY,": "",
    r"\b([Rr])un the same command(?: again)?": r"\1un it again",
    r"\b(over|than) WEBMINE_[A-Z_]+": r"\1 the limit",
}
_QUOTED = re.compile(r"""(?<!\w)'[^']*'(?!\w)|"[^"]*"|“[^”]*”|\w+://\S+""")
_SETTING = r"\b(?:WEBMINE|SELENIUM|DOWNLOAD|ROBOTSTXT|CLOSESPIDER)_[A-Z_]+|settings\.yml|\b[Ii]nstall\b"
_COMMAND = r"`(?:webmine|scrapy) |(?<![\w-])(?:--[a-z]{2}|-[as] \w+=)|\bmax_subjectivity\b|\bengine(?:_url|=)"
_SENTENCE_END = re.compile(r"(?<=[.?]) +")
_CLAUSE_END = re.compile(r"[;:] |, (?:or|then) ")
_ASK_THE_HOST = "Only whoever runs this workbench can change that."


def for_browser(message: object) -> str:
    """The message with the app's names for commands, and without advice that the app cannot follow.

    >>> for_browser("There is no category '--x'. `webmine taxonomy show` lists the names.")
    "There is no category '--x'."
    """
    text = in_app(message)
    for terminal, app in _IN_THE_APP.items():
        text = re.sub(terminal, app, text)
    masked = _QUOTED.sub(lambda quoted: "·" * len(quoted[0]), text)  # a user's own words stay as they are
    ends = [end.end() for end in _SENTENCE_END.finditer(masked)]
    kept = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        advice = re.search(f"{_SETTING}|{_COMMAND}", masked[start:end])
        if not advice:
            kept.append(text[start:end].strip())
        elif clauses := list(_CLAUSE_END.finditer(masked, start, start + advice.start())):
            kept.append(f"{text[start : clauses[-1].start()]}.")
        elif start == 0 and advice.start() and not re.match(r"(?:Set|Raise|Run|Check|Add|Use|To) ", text):
            kept.append(re.sub(_SETTING, "a setting", text[:end]).strip())  # it tells the cause itself
    return " ".join([*kept, *([_ASK_THE_HOST] if re.search(_SETTING, masked) else [])])
