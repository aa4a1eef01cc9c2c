"""How common words are in general English, by the word counts that come with TextBlob."""

from collections.abc import Iterator
from importlib.metadata import distribution


def word_counts() -> Iterator[tuple[str, int]]:
    # Importing TextBlob to find its files would load NLTK too, which takes seconds.
    listing = distribution("textblob").locate_file("textblob/en/en-spelling.txt")
    for line in listing.read_text(encoding="utf-8").splitlines():
        if not line.startswith(";"):
            word, count = line.split()
            yield word, int(count)
