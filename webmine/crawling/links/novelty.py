"""How much of a page's text its host has not given before."""

import re
from itertools import repeat

import numpy as np

FRESH = 0.2  # the measure from which a page counts as having new text
_WORD = re.compile(r"[^\W\d]\w*")  # numbers are left out, since a date or a counter is no news
_READ_CHARACTERS = 20_000
_PLACES = 2**23
_FULLEST = _PLACES // 5
_ECHOES = 6  # new runs that a token or a filter's name in the text accounts for
_PLENTY = 30
_MOSTLY = 0.6


class Novelty:
    """Remembers runs of three words in a table of fixed size, which starts again when it is full."""

    def __init__(self) -> None:
        self._seen = np.zeros(_PLACES, bool)
        self._marked = 0

    def measure(self, host: str, text: str) -> float:
        """Return 0 for nothing new, and 1 for a few new sentences or more. The text is then known."""
        if len(text) > _READ_CHARACTERS:
            text = f"{text[: _READ_CHARACTERS // 2]} {text[-_READ_CHARACTERS // 2 :]}"
        words = _WORD.findall(text)
        if not words:
            return 0
        words += [""] * (3 - len(words))
        runs = set(map(hash, zip(repeat(host), words, words[1:], words[2:])))
        places = np.fromiter(runs, np.int64, len(runs)) % _PLACES
        new = len(runs) - int(np.count_nonzero(self._seen[places]))
        self._marked += new
        if self._marked > _FULLEST:
            self._seen[:], self._marked = False, new
        self._seen[places] = True
        return 1 if new > _MOSTLY * len(runs) else min(max(new - _ECHOES, 0) / _PLENTY, 1)
