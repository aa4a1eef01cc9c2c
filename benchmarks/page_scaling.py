"""How the time to read a page grows with its size, its siblings and its nesting."""

import time
from collections.abc import Callable

from webmine.outcomes import NotRead
from webmine.pages.reading import read_page


def article(sections: int) -> str:
    menu = "".join(
        f'<li class="item-{"abcdefg"[n % 7]}"><a href="/{n}">Topic {n}</a></li>' for n in range(40)
    )
    body = "".join(
        f'<section class="part {chr(97 + n % 26)}"><h2>Part {n}</h2>'
        + f'<p>Paragraph of part {n}, with <a href="/see/{n}">a link</a> and <em>some</em> more words.</p>'
        * 8
        + "</section>"
        for n in range(sections)
    )
    return f"<nav><ul>{menu}</ul></nav><main><h1>Title</h1>{body}</main><footer>Contact</footer>"


def siblings(pattern: str) -> Callable[[int], str]:
    return lambda count: "".join(pattern.format(n=n) for n in range(count))


CASES: dict[str, tuple[Callable[[int], str], tuple[int, ...]]] = {
    "sections of an article": (article, (40, 400, 4_000)),
    "sibling paragraphs": (siblings("<p>Paragraph {n} of many.</p>"), (5_000, 50_000)),
    "sibling boxes with links": (siblings('<div><a href="/{n}">Item {n}</a> costs 5</div>'), (5_000, 50_000)),
    "sibling pictures": (siblings('<img src="{n}.png">'), (5_000, 50_000)),
    "levels of nesting": (siblings("<div>Level {n}"), (90, 900, 5_000, 500_000)),
    "elements": (siblings("<br>"), (300_000,)),
}


def main() -> None:
    read_page(article(40))  # loads the models
    for name, (make, sizes) in CASES.items():
        for size in sizes:
            html = make(size)
            start = time.process_time()
            try:
                result = f"{len(read_page(html, markdown=True).segments):,} segments"
            except NotRead as refusal:
                result = str(refusal)
            print(f"{size:>8,} {name:26}{1000 * (time.process_time() - start):8.0f} ms  {result}")


if __name__ == "__main__":
    main()
