"""Generated listings and articles in plain markup, as small sites write it.

The labelled sets hold only large sites' pages, where a listing is never the whole page.
"""

import random
from collections.abc import Callable
from string import ascii_lowercase

_RECORD_CLASSES = ("", "item", "card", "product", "result", "post", "quote", "job", "book")


class PageMaker:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def listing(self) -> tuple[str, list[str]]:
        """A page, and the markup of each of its records."""
        count = self.random.choice([3, 4, 5, 5, 6, 8, 10, 12, 15, 20, 24, 30, 50, 200])
        if self.random.random() < 0.12:
            body, records = self.random.choice([self._index, self._lines])(max(count, 5))
            return self._page(body), records
        body, records = self.random.choice([self._table, self._cards, self._cards, self._runs])(count)
        introduction = self._maybe(0.4, f"<p>{self._words(5, 50)}.</p>")
        pager = self._maybe(0.4, self._links(self.random.randint(2, 9), 1, "div", "pagination"))
        return self._page(introduction + body + pager), records

    def article(self) -> str:
        shortest = self.random.choice([4, 10, 20, 40, 80])
        longest = self.random.choice([shortest, 2 * shortest, 4 * shortest])
        linked = self.random.choice([0, 0, 0.2, 0.7])

        text_tag, text_class = self.random.choice(
            [("p", "")] * 3 + [("p", "text"), ("div", "para"), ("div", "")]
        )
        box_tag, box_class = self.random.choice([("section", ""), ("section", "part"), ("div", "section")])

        def paragraph() -> str:
            link = self._maybe(linked, f' <a href="/x">{self._words(1, 3)}</a> {self._words(2, 9)}')
            return f'<{text_tag} class="{text_class}">{self._words(shortest, longest)}{link}.</{text_tag}>'

        def section() -> str:
            return f"<h2>{self._words(2, 6)}</h2>{self._several(paragraph, 1, most)}"

        def boxed_section() -> str:
            return f'<{box_tag} class="{box_class}">{section()}</{box_tag}>'

        most = self.random.choice([1, 2, 4])
        part = self.random.choice([paragraph, paragraph, section, boxed_section])
        body = self._several(part, 1, self.random.choice([4, 8, 30]))
        steps = self._several(lambda: f"<li>{self._words(2, 14)}</li>", 3, 6)
        body += self._maybe(0.25, f"<ul>{steps}</ul>{self._several(paragraph, 1, 4)}")
        rows = self.random.randint(2, 5)
        body += self._maybe(0.15, f"{self._several(paragraph, 2, 4)}{self._table(rows)[0]}{paragraph()}")
        comments = self._several(
            lambda: f'<div class="comment"><b>{self._words(1, 2)}</b>{paragraph()}</div>', 3, 6
        )
        tag = self.random.choice(["article", "div", "main", ""])
        related = self._maybe(
            0.4, self._links(self.random.randint(3, 10), 5, self.random.choice(["div", "aside"]), "")
        )
        related += self._maybe(0.1, f'<section id="comments">{comments}</section>')
        return self._page((f"<{tag}>{body}</{tag}>" if tag else body) + related)

    def _index(self, count: int) -> tuple[str, list[str]]:
        entries = [f'<li><a href="/{n}">{self._words(2, 10)}</a></li>' for n in range(count)]
        return f"<ul>{''.join(entries)}</ul>", entries

    def _lines(self, count: int) -> tuple[str, list[str]]:
        outer, tag = self.random.choice([("ul", "li"), ("div", "div")])
        name = self.random.choice(_RECORD_CLASSES)
        entries = [f'<{tag} class="{name}">{self._words(1, 6)} {self._price()}</{tag}>' for _ in range(count)]
        return f"<{outer}>{''.join(entries)}</{outer}>", entries

    def _table(self, count: int) -> tuple[str, list[str]]:
        kinds = [self._number, self._price, lambda: self._words(1, 3), lambda: self._words(1, 9), self._link]
        cells = self.random.choices(kinds, [3, 2, 5, 1, 1], k=self.random.randint(2, 7))
        stripes = self.random.choice([[""], [""], ["odd", "even"]])
        rows = [
            f'<tr class="{stripes[n % len(stripes)]}">{"".join(f"<td>{cell()}</td>" for cell in cells)}</tr>'
            for n in range(count)
        ]
        heading = self.random.choice(["<th>{}</th>"] * 4 + ["<td><b>{}</b></td>"])
        head = f"<tr>{''.join(heading.format(self._words(1, 2)) for _ in cells)}</tr>"
        head = self.random.choice([head, head, f"<thead>{head}</thead>", f"<thead>{head}</thead>", ""])
        return f"<table>{head}{''.join(rows)}</table>", rows

    def _cards(self, count: int) -> tuple[str, list[str]]:
        outer, tag = self.random.choice(
            [("ul", "li"), ("ol", "li"), ("div", "div"), ("div", "article"), ("", "div")]
        )
        name = self.random.choice(_RECORD_CLASSES)
        fields = self._fields(has_class=bool(name))
        cards = [f'<{tag} class="{name}">{fields()}</{tag}>' for _ in range(count)]
        width = self.random.choice([0, 0, 0, 2, 2, 3, 4]) if tag != "li" else 0
        rows = [
            f'<div class="row">{"".join(cards[n : n + width])}</div>' for n in range(0, count, width or count)
        ]
        body = "".join(rows if width else cards)
        return f"<{outer}>{body}</{outer}>" if outer else body, cards

    def _runs(self, count: int) -> tuple[str, list[str]]:
        outer, pattern = self.random.choice(
            [
                ("dl", "<dt>{0}</dt><dd>{1}</dd>"),
                ("dl", "<dt>{0}</dt><dd>{1}</dd><dd>{2}</dd>"),
                ("div", "<h3>{0}</h3><p>{1}</p>"),
                ("div", "<h3>{0}</h3><p>{1}</p><span>{2}</span><hr>"),
                ("div", "{0}<br>{1}<br><i>{2}</i><br><br>"),
                ("table", "<tr><td>{0}</td><td>{2}</td></tr><tr><td colspan=2>{1}</td></tr>"),
            ]
        )
        records = [pattern.format(self._link(), self._words(4, 20), self._price()) for _ in range(count)]
        return f"<{outer}>{''.join(records)}</{outer}>", records

    def _fields(self, has_class: bool) -> Callable[[], str]:
        """A template: a title, and some further fields of which a few may be missing."""
        title = self.random.choice([self._link, self._link, lambda: self._words(2, 5)])
        title_tag = self.random.choice(["h2", "h3", "h4", "div", "span", "b"])
        length = self.random.choice([3, 6, 12, 25])
        extras = [
            lambda: '<img src="p.jpg">',
            lambda: f"<p>{self._words(length, 2 * length)}</p>",
            lambda: f"<time>{self._number()}</time>",
            lambda: f"<button>{self._words(2, 2)}</button>",
            lambda: '<a href="/more">more</a>',
            lambda: f'<div class="tags">{self._several(self._link, 1, 4)}</div>',
            lambda: f"<ul>{self._several(lambda: f'<li>{self._words(1, 3)}</li>', 3, 4)}</ul>",
        ]
        price = self.random.choice(
            ['<span class="price">{}</span>', '<p class="price">{}</p>', "<div>{}</div>"]
        )
        parts = [
            (extra, self.random.choice([1, 1, 1, 0.7]))
            for extra in self.random.sample(extras, self.random.randint(0, 4))
        ]
        second = self.random.choice(
            [lambda: price.format(self._price())] * 2 + [extras[1]] * (has_class or title == self._link)
        )
        return lambda: (
            f"<{title_tag}>{title()}</{title_tag}> {second()} "
            + " ".join(self._maybe(share, part()) for part, share in parts)
        )

    def _page(self, content: str) -> str:
        def frame(tag: str, longest: int) -> str:
            links = self._links(
                self.random.randint(2, 14), longest, self.random.choice([tag, tag, "div"]), ""
            )
            return self._maybe(0.6, links)

        heading = self._maybe(0.85, f"<h1>{self._words(1, 7)}</h1>")
        main = self.random.choice(["{}", "<main>{}</main>", '<div id="content">{}</div>']).format(
            heading + content
        )
        small_print = self._maybe(0.5, f"<footer><p>{self._words(3, 20)}</p></footer>")
        sidebar = self._maybe(0.5, frame("aside", 4))
        return f"<body>{frame('nav', 2)}{main}{sidebar}{frame('footer', 2)}{small_print}"

    def _links(self, count: int, longest: int, tag: str, name: str) -> str:
        links = [f'<a href="/{n}">{self._words(1, longest)}</a> ' for n in range(count)]
        body = self.random.choice(
            ["".join(links), f"<ul>{''.join(f'<li>{link}</li>' for link in links)}</ul>"]
        )
        return f'<{tag} class="{name}">{body}</{tag}>'

    def _several(self, make: Callable[[], str], fewest: int, most: int) -> str:
        return " ".join(make() for _ in range(self.random.randint(fewest, most)))

    def _maybe(self, share: float, markup: str) -> str:
        return markup if self.random.random() < share else ""

    def _words(self, fewest: int, most: int) -> str:
        lengths = self.random.choices(range(2, 10), k=self.random.randint(fewest, most))
        return " ".join("".join(self.random.choices(ascii_lowercase, k=length)) for length in lengths)

    def _link(self) -> str:
        return f'<a href="/{self._number()}">{self._words(1, 5)}</a>'

    def _number(self) -> str:
        return str(self.random.randint(1, 99_999))

    def _price(self) -> str:
        return f"${self.random.uniform(1, 999):.2f}"
