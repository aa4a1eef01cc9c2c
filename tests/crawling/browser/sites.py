"""Pages that scripts build, and one crawl that many tests can look at."""

import json
from typing import NamedTuple

from sqlalchemy import select

from tests.commands import Webmine
from tests.servers import Reply
from tests.spiders.helpers import outcomes, prose, stored
from webmine.store.database import Store
from webmine.store.schema import frontier


def shell(script, body="<div id=app></div>", head=""):
    return f"<!doctype html><title>App</title>{head}<body>{body}<script>{script}</script>"


def writes(seed, links=()):
    """A statement that puts the seed's prose, and links, into the page."""
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"app.innerHTML = {json.dumps(f'<p>{prose(seed)}</p><nav>{anchors}</nav>')};"


def fetches(url, options="{}"):
    return f"fetch('{url}', {options}).then(r => r.text()).then(text => app.innerHTML = `<p>${{text}}</p>`);"


def script(code):
    return Reply(code, content_type="text/javascript")


class Crawled(NamedTuple):
    outcomes: dict
    details: dict
    pages: dict
    said: str


def crawl(directory, server, spider="site", settings=None, check=True, **arguments):
    arguments = {"url": f"{server.url}/", "cluster": "no", **arguments}
    done = Webmine(directory).crawl(spider, {"WEBMINE_WORKERS": 1, **(settings or {})}, check, **arguments)
    with Store(directory) as store, store.read() as connection:
        rows = connection.execute(select(frontier.c.url, frontier.c.detail))
        details = {url.removeprefix(server.url): detail for url, detail in rows}
        return Crawled(outcomes(store, server), details, stored(store, server), done.stdout + done.stderr)
