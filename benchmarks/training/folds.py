"""Split pages into folds so that no site is on both sides."""

import zlib

FOLDS = 5
_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})


def site_of(url: str) -> str:
    labels = url.partition("//")[2].partition("/")[0].lower().split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:])


def fold_of(site: str, folds: int = FOLDS) -> int:
    return zlib.crc32(site.encode()) % folds
