"""CPU time of reading a page, beside another checkout of webmine, such as an earlier release."""

import json
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.datasets import argument_parser, read_rows

_HERE = Path(__file__).resolve().parents[1]
_READER = """
import json, sys, time
from webmine.pages.html import read_html
for html in map(json.loads, sys.stdin):
    start = time.process_time()
    read_html(html)
    print(time.process_time() - start, flush=True)
"""


def start_reader(checkout: Path) -> subprocess.Popen[str]:
    command = [str(checkout.resolve() / ".venv/bin/python"), "-c", _READER]
    return subprocess.Popen(command, cwd=checkout, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def seconds_to_read(reader: subprocess.Popen[str], html: str) -> float:
    assert reader.stdin and reader.stdout
    print(json.dumps(html), file=reader.stdin, flush=True)
    return float(reader.stdout.readline())


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="a checkout with its own .venv")
    parser.add_argument("--every", type=int, default=1, help="read only every Nth page")
    arguments = parser.parse_args()
    print(f"{'':10}{'pages':>6}{'CPU ms':>8}{'peer':>8}{'ratio':>7}")
    with ExitStack() as stack:
        readers = [stack.enter_context(start_reader(each)) for each in (_HERE, arguments.peer)]
        for name in ("wcxb", "articles", "snippets"):
            seconds = defaultdict(list)
            rows = islice(read_rows(arguments.data / "pages" / f"{name}.jsonl.xz"), 0, None, arguments.every)
            for number, row in enumerate(rows):
                for reader in readers[:: (-1) ** number]:  # in turns, so that both meet the same load
                    seconds[reader].append(seconds_to_read(reader, row["html"]))
            ours, peer = (1000 * np.mean(seconds[each][1:]) for each in readers)  # the first loads the models
            print(f"{name:10}{number + 1:6}{ours:8.1f}{peer:8.1f}{ours / peer:7.2f}", flush=True)


if __name__ == "__main__":
    main()
