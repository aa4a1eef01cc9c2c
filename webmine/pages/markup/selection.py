"""A page whose text the user picks with a CSS or XPath selector."""

from contextlib import suppress
from html import escape
from typing import Any, Literal, NamedTuple


class Selector(NamedTuple):
    kind: Literal["css", "xpath"]
    expression: str

    def matches(self, html: str) -> list[Any]:
        """Raises ValueError for an expression that is not valid."""
        import parsel

        return self.pick(parsel.Selector(html, type="html"))

    def pick(self, page: Any) -> list[Any]:
        """The same, in a page that parsel has parsed."""
        from cssselect import SelectorError

        try:
            return page.css(self.expression) if self.kind == "css" else page.xpath(self.expression)
        except SelectorError as error:
            raise ValueError(str(error)) from None


def css_or_xpath(expression: str) -> Selector:
    """Raises ValueError, with what it must be, for an expression that is neither.

    >>> css_or_xpath("td.case a::attr(href)").kind, css_or_xpath("//td[1]/a").kind
    ('css', 'xpath')
    """
    for selector in (Selector("css", expression), Selector("xpath", expression)):
        with suppress(ValueError):
            selector.matches("<p>")
            return selector
    raise ValueError("a CSS or XPath selector")


def selected_html(html: str, selector: Selector) -> str:
    """The matches as a page of their own. A match inside another counts once."""
    matches = selector.matches(html)
    elements = {match.root for match in matches if hasattr(match.root, "iterancestors")}
    parts = []
    for match in matches:
        if match.root not in elements:
            parts.append(f"<pre>{escape(match.get())}</pre>")
        elif elements.isdisjoint(match.root.iterancestors()):
            is_verbatim = match.root.tag == "textarea"
            parts.append(
                f"<pre>{escape(match.xpath('string()').get())}</pre>" if is_verbatim else _block(match)
            )
    return "".join(parts)


def _block(match: Any) -> str:
    # Outside a table the parser drops the tags of rows and cells, which would glue their words.
    wrapper = "table" if match.root.tag in ("thead", "tbody", "tfoot", "tr", "td", "th") else "div"
    return f"<{wrapper}>{match.get()}</{wrapper}>"
