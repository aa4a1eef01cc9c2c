"""CPU time of the first question to a new collection, beside that of its import."""

import json

from benchmarks.crawling import cost_of, fresh_webmine
from benchmarks.datasets import argument_parser, read_rows

QUESTION = "Why did the price of oil rise?"


def main() -> None:
    rows = read_rows(argument_parser(__doc__).parse_args().data / "topics/bbc.jsonl.xz")
    with fresh_webmine() as webmine:
        articles = webmine.directory / "bbc.jsonl"
        articles.write_text("".join(json.dumps({"text": row["text"]}) + "\n" for row in rows))
        imported = cost_of(webmine.start("import", articles, "-c", "bbc"))
        asked = cost_of(webmine.start("find", "--ask", QUESTION))
    print(
        f"Import: {imported.cpu_seconds:.1f} CPU s. First answer: {asked.cpu_seconds:.1f} CPU s and "
        f"{asked.megabytes:.0f} MB, {asked.cpu_seconds / imported.cpu_seconds:.2f} times (target: 1.5)."
    )


if __name__ == "__main__":
    main()
