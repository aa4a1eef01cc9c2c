"""Made pages on which one byline or tag is all the evidence. The public sets have next to none so small."""

import random
from collections.abc import Iterator
from datetime import date
from typing import Any

_PROSE = (
    "<p>The river rose in the night, and by morning the lower meadow was a lake dotted with the gateposts."
)
_BYLINES = (
    "<p>By {}</p>",
    "<p class=byline>By {}</p>",
    "<p><em>By {}</em></p>",
    "<div class=byline>{}</div>",
    "<span class=author>{}</span>",
    "<p>Written by {}</p>",
    "<p>Author: {}</p>",
    "<address>by <a href=/people/7>{}</a></address>",
    "<a rel=author href=/people/7>{}</a>",
    "<div>Von <b>{}</b></div>",
)
_TAGS = (
    "<meta name=author content='%s'>",
    "<meta name=dc.creator content='%s'>",
    "<meta name=citation_author content='%s'>",
    "<meta property=article:author content='%s'>",
    '<script type=application/ld+json>{"@type": "Article", "author": "%s"}</script>',
)
_DATE_LINES = (
    "<p>14 June 2020</p>",
    "<p class=date>14 June 2020</p>",
    "<p>Published on 14 June 2020.</p>",
    "<p>Posted 14 June 2020</p>",
    "<footer>Posted on <time datetime=2020-06-14>Sunday</time></footer>",
    "<time datetime=2020-06-14>Sunday</time>",
)
_DECOYS = (
    "",
    "",
    "<h2>Flood Defences</h2>",
    "<p>The bridge was opened on 25 January 2012 by Hugh Marlow.</p>",
    "<p>The dam of 25 January 2012 held it back.</p>",
    "<p>By Easter Monday, most of the water had gone back to the river.</p>",
    "<blockquote>It was never so high. <cite>Hugh Marlow</cite></blockquote>",
)
_TEASER = "<aside><a href=/dry>Dry Years</a> <p class=author>By Hugh Marlow <time>25 Jan 2012</time></aside>"
_POSTS = (
    "<div><div class=user><a class=username href=/u/{0}>{0}</a><p>Since {2}</div><p>{1}, 09:30{3}</div>",
    "<div class=post><p>{2}<p class=author>by {0} » {1} 09:30{3}</div>",
    "<table><tr><td><b class=author>{0}</b><br>Since: {2}<td><div class=date>Posted: {1}</div>{3}</table>",
)
_FRAMES = ("{}", "<main>{}</main>", "<nav><a href=/>Home</a></nav><article>{}</article>")
_SITE = "Water Meadow"


def small_pages() -> Iterator[tuple[str, str, str, dict[str, Any]]]:
    """The key, address, HTML and labels of each."""
    chance = random.Random(0)
    for number in range(500):
        html, truth = chance.choice([_article, _article, _article, _article, _thread, _headless])(chance)
        yield f"m{number}", f"http://meadow{number}.example/notes/flood" * (number % 2), html, truth


def _article(chance: random.Random) -> tuple[str, dict[str, Any]]:
    name, tag = chance.choice(["Ida Wren", "Ida M. Wren", "Ida Wren and Tom Reed"]), chance.choice(_TAGS)
    byline, line = chance.choice(_BYLINES).format(name), chance.choice(_DATE_LINES) * (chance.random() < 0.6)
    byline, tag, name = chance.choice(
        [(byline, "", name)] * 5
        + [("", tag % name, name)] * 2
        + [("", tag % _SITE, ""), ("", "", ""), (f"<p class=byline>By {name}</p>", tag % "Hugh Marlow", name)]
    )
    is_at_end = chance.random() < 0.25 and not line.startswith("<p>14")
    top, end = ("", byline + line) if is_at_end else (byline + line, "")
    body = f"<h1>The flood</h1>{top}{chance.choice(_DECOYS)}{_PROSE * chance.choice([1, 2, 3, 8])}</p>{end}"
    site_names = [(f" | {_SITE}", ""), ("", f"<footer>© {_SITE}</footer>")] + [("", "")] * (_SITE not in tag)
    suffix, footer = chance.choice(site_names)
    body = chance.choice(_FRAMES).format(body) + _TEASER * (chance.random() < 0.2) + footer
    truth = {"authors": name.replace(" and", ";"), "dates": date(2020, 6, 14) if line else None}
    return f"<title>The flood{suffix}</title>{tag}{body}", truth


def _thread(chance: random.Random) -> tuple[str, dict[str, Any]]:
    post, members = chance.choice(_POSTS), ["wren", "reed", "marlow", "reed"][: chance.randint(2, 4)]
    posts = (
        post.format(each, f"{14 + n} June 2020", f"{3 + n} May 2012", _PROSE)
        for n, each in enumerate(members)
    )
    html = chance.choice(_FRAMES).format(f"<h1>The flood</h1>{''.join(posts)}")
    return html, {"authors": "wren", "dates": date(2020, 6, 14)}


def _headless(chance: random.Random) -> tuple[str, dict[str, Any]]:
    title = chance.choice(["Floods", "The flood", "Floods - a short guide", "Rivers: why they rise"])
    declared = chance.choice(["{}", "{}", "{} | Meadow", "Meadow - {}"]).format(title)
    heading = chance.choice(["", "<h1>Welcome</h1>", "<h1>Menu</h1>"])
    site = "<meta property=og:site_name content=Meadow>"
    return f"<title>{declared}</title>{site}{heading}{_PROSE}", {"titles": title}
