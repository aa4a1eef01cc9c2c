"""A site of sections and named pages, with traps woven into it. Only the last was tuned on."""

import random
import secrets
from collections import defaultdict
from urllib.parse import quote, urlencode

from tests.servers import page
from tests.spiders.helpers import article, prose

_WORDS = sorted(set(prose("w", 400).lower().replace(".", "").split()) - {"the"})
_SECTIONS = ("guide", "news", "products", "about/team", "help")


def _lay_out(size: int) -> tuple[list[str], dict[int, list[int]]]:
    """Return the paths and each page's children. Some pages hang in long chains."""
    rng, children = random.Random(3), defaultdict(list)
    paths = ["/", *(f"/{section}/" for section in _SECTIONS)]
    for n in range(len(paths), size):
        parent = rng.randrange(1 if rng.random() < 0.6 else max(1, n - 15), n)
        children[parent].append(n)
        name = "-".join([_WORDS[n], *rng.sample(_WORDS, rng.randint(0, 2)), *[str(n)] * (n % 3 == 0)])
        paths.append(f"{paths[parent].rpartition('/')[0]}/{name}.html")
    return paths, children


PATHS, _CHILDREN = _lay_out(200)


def _real(path, links=(), prefix=""):
    number = PATHS.index(path)
    own = [*range(1 + len(_SECTIONS)), *_CHILDREN[number]]
    return article(number, [*links, *(prefix + PATHS[other] for other in own)])


def session_in_the_path(asked):
    prefix = f"/s/{secrets.token_hex(6)}"
    if asked.path.startswith("/s/"):
        return _real("/" + asked.path.split("/", 3)[3], prefix=prefix)
    return _real(asked.path, [f"{prefix}/"] * (asked.path == "/"))


def wiki_histories(asked):
    if asked.path in PATHS:
        number = PATHS.index(asked.path)
        return _real(asked.path, [f"/w?title={number}&action={action}" for action in ("history", "edit")])
    title, action = int(asked.query["title"]), asked.query.get("action")
    if action == "history":
        lines = [f"Revision {n} on 3 May: {prose(f'{title} {n}', 5)}" for n in range(10)]
        links = [f"/w?title={title}&{name}={n}" for n in range(10) for name in ("oldid", "diff")]
        return page("History", "\n".join(lines), links)
    if action:
        return page("Edit", f"You cannot edit {title}. {prose(title)}")
    old = asked.query.get("oldid") or asked.query["diff"]
    links = [f"/w?title={title}&oldid={old}&diff={n}" for n in range(10)]
    return page("Old", f"Revision {old}. {prose(title)} {prose(f'{title} {old}', 5)}", links)


def related_searches(asked):
    rng = random.Random(asked.path)
    if asked.path in PATHS:
        return _real(asked.path, [f"/search/{rng.choice(_WORDS)}"])
    hits = [prose(number, 18) for number in rng.sample(range(len(PATHS)), 5)]
    links = [f"/search/{'+'.join(rng.sample(_WORDS, 2))}" for _ in range(8)]
    return page("Search", "\n".join([f"Results for {asked.path}", *hits]), links)


def nested_logins(asked):
    links = [f"/{name}?next={quote(asked.target, safe='')}" for name in ("login", "register", "lang/de")]
    if asked.path in PATHS:
        return _real(asked.path, links)
    return page("Sign in", f"{prose(asked.path)} You will go on to {asked.query['next']}", links)


def maze_of_made_up_text(asked):
    if asked.path in PATHS:
        return _real(asked.path, ["/maze/"] * (asked.path == "/news/"))
    rng = random.Random(asked.path)
    return article(
        asked.path, [f"/maze/{'/'.join(rng.sample(_WORDS, rng.randint(1, 4)))}" for _ in range(10)]
    )


def calendar_among_the_news(asked):
    if asked.path in PATHS:
        return _real(asked.path, ["/news/2026/12/"])
    year, month, *day = map(int, asked.path.strip("/").split("/")[1:])
    months = [divmod(12 * year + month - 1 + step, 12) for step in (-1, 1, -12, 12)]
    links = [f"/news/{y}/{m + 1:02}/" for y, m in months]
    links += [f"/news/{year}/{month:02}/{n:02}/" for n in range(1, 29)]
    links += [f"/news/{year}/{month:02}/{n}/{hour}/" for n in day[:1] for hour in range(24)]
    return article(asked.path, links)


def views_of_every_page(asked):
    names, number = ("view", "font", "theme", "replytocom"), PATHS.index(asked.path)
    links = [f"{asked.path}?{urlencode(asked.query | {name: n})}" for name in names for n in range(3)]
    if not asked.query:
        return _real(asked.path, links)
    links += [PATHS[child] for child in _CHILDREN[number]]
    return page("View", f"{prose(number)} Shown with {asked.query}.", links)


SITES = (
    session_in_the_path,
    wiki_histories,
    related_searches,
    nested_logins,
    maze_of_made_up_text,
    calendar_among_the_news,
    views_of_every_page,
)
