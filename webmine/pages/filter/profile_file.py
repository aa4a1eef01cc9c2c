"""Profiles as files: TOML, JSON, or the same keys typed as `unlike: casino, online poker`."""

import json
import re
import tomllib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from webmine.errors import InputError
from webmine.pages.filter.profile import Profile, split_terms
from webmine.pages.typed_files import read_typed_file
from webmine.text.messages.wording import did_you_mean

_KEYS = [spec.name for spec in fields(Profile)]
_TRACKS = ("like", "unlike")
_OTHER_NAMES = {"likes": "like", "unlikes": "unlike", "dislike": "unlike", "dislikes": "unlike"}
_ANSWERS = dict.fromkeys(("yes", "true", "on", "1"), True) | dict.fromkeys(("no", "false", "off", "0"), False)
_SETTING = re.compile(r"([^:=：,]{1,40})[:=：](?!//)(.*)")
_KEY = r"(?:un|dis)?likes?|threshold|strict|hide[ _-]links|placeholder"
_SPREADSHEET_ROW = re.compile(rf'"?({_KEY})"?[,;\t](?!"?(?:{_KEY})\b)(.*)', re.I)
_SECOND_KEY = re.compile(rf"\b(?:{_KEY})\s*[:=]", re.I)
_KEY_WITHOUT_COLON = re.compile(rf"(?:{_KEY})\b", re.I)
_COMMENT = re.compile(r"(?:^|\s)#.*|^---\s*$")

Setting = tuple[str, Any]


def read_profile(path: Path) -> Profile:
    return read_typed_file(path, "profile", parse_profile)


def parse_profile(text: str) -> Profile:
    values: dict[str, Any] = {}
    for name, value in _settings(text):
        key = _key(name)
        if key not in _KEYS:
            guess = did_you_mean(key, _KEYS)
            raise InputError(f"Unknown key {name!r}.{guess} The keys are: {', '.join(_KEYS)}.")
        if key in _TRACKS:
            values.setdefault(key, []).extend(_entries(key, value))
        else:
            values[key] = _option(key, str(value).strip())
    like, unlike = (split_terms(values.pop(track, ())) for track in _TRACKS)
    return Profile(like, unlike, **values)


def format_profile(profile: Profile) -> str:
    """As TOML, whose strings, lists, numbers and booleans are written as in JSON."""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in asdict(profile).items())
    return "".join(lines).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    key = "_".join(re.findall(r"[^\W_]+", name.lower())).replace("un_like", "unlike").removesuffix("_track")
    return _OTHER_NAMES.get(key, key)


def _settings(text: str) -> list[Setting]:
    is_json = text.lstrip().startswith("{")
    try:
        return list((json.loads(text) if is_json else tomllib.loads(text)).items())
    except (ValueError, RecursionError) as error:
        if is_json:
            raise InputError(f"It is not valid JSON: {error}.") from None
    return _typed_settings(text)


def _typed_settings(text: str) -> list[Setting]:
    """Lines of `key: value`. The terms of a track may go on over the lines below it."""
    settings: list[Setting] = []
    track = None
    for number, typed in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", typed).strip()
        if setting := _SPREADSHEET_ROW.fullmatch(line) or _SETTING.fullmatch(line):
            if _SECOND_KEY.search(setting[2]) and _key(setting[1]) != "placeholder":
                raise InputError(f"Line {number} has two keys. Give each a line of its own.")
            name = setting[1].strip()
            track = name if _key(name) in _TRACKS else None
            settings.append((name, setting[2].strip(" \t,;\"'“”")))
        elif _key(line) in _TRACKS:
            track = line
        elif _KEY_WITHOUT_COLON.match(line):
            raise InputError(f"Line {number}, {line[:60]!r}, needs a colon after its key, or else quotes.")
        elif track:
            settings.append((track, line))
        elif line.strip(",;"):
            raise InputError(
                f"Line {number}, {line[:60]!r}, needs `like:` or `unlike:` before it, or else `#`."
            )
    return settings


def _entries(track: str, value: object) -> list[str]:
    entries = value if isinstance(value, list) else [] if value is None else [value]
    if any(isinstance(entry, list | dict) for entry in entries):
        raise InputError(f'{track} must be a list of terms, as in {track} = ["one", "another"].')
    return list(map(str, entries))


def _option(key: str, text: str) -> str | int | bool:
    if key == "placeholder":
        return " ".join(text.split())
    if key == "threshold":
        if not (number := re.fullmatch(r"([-+]?[0-9]{1,60})(?:[.,]0)?", text.replace("−", "-"))):
            raise InputError(f"threshold must be a whole number, not {text[:60]!r}.")
        return int(number[1])
    if text.lower() not in _ANSWERS:
        raise InputError(f"{key} must be yes or no, not {text[:60]!r}.")
    return _ANSWERS[text.lower()]
