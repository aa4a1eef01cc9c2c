"""Ask the judgments 30 questions: does the first passage state the holding, or else say whose view it is?"""

import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.datasets import argument_parser
from benchmarks.judgments import archive_files
from benchmarks.subjects import load_labels
from webmine import api

QUESTIONS = tomllib.loads(Path(__file__).with_name("holdings.toml").read_text())


def fill(store, data, folder):
    """With the judgments that have a subject, among which are no scans."""
    wanted = load_labels()
    for name, body in archive_files(data / "judis" / "pdfs.tar.xz"):
        if name in wanted:
            (folder / name).write_bytes(body)
    api.import_paths(store, "judis", sorted(folder.glob("*.pdf")))


def ask_all(store):
    """Prints each passage that has none of the expected words, since it may state the holding in others."""
    counts = Counter()
    for place, (number, asked) in enumerate(QUESTIONS.items()):
        match = api.find(store, "judis", api.Criteria(ask=asked["question"]), limit=1).matches[0]
        passage, half = " ".join(match.passage.split()), "unseen" if place % 2 else "seen"
        counts[half, "right judgment"] += match.url.endswith(f"/{number}.pdf")
        counts[half, "holding"] += (is_stated := any(words in passage for words in asked["stated"]))
        if not is_stated:
            print(
                half, number, asked["question"], match.url, match.attribution.whose_words, passage, sep=" | "
            )
    for (half, measure), count in sorted(counts.items()):
        print(f"{half}, {measure}: {count} of {len(QUESTIONS) // 2}")


def main():
    data = argument_parser(__doc__).parse_args().data
    with TemporaryDirectory() as name, api.Store(Path(name) / "store") as store:
        fill(store, data, Path(name))
        ask_all(store)


if __name__ == "__main__":
    main()
