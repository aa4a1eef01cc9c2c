"""The English word lists that come with TextBlob.

Its public classes load NLTK and SciPy, which cost every worker seconds and over 100 MB, so its data
files are read directly. tests/text/test_word_lists.py fails if they stop agreeing with those classes.
"""

from importlib.metadata import distribution
from pathlib import Path


def word_list(name: str) -> str:
    """Return the text of en-sentiment.xml, en-spelling.txt or en-lexicon.txt."""
    return Path(str(distribution("textblob").locate_file(f"textblob/en/{name}"))).read_text(encoding="utf-8")
