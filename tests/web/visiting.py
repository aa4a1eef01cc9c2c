"""The app through Flask's test client."""

from jinja2 import MemcachedBytecodeCache
from selectolax.lexbor import LexborHTMLParser

from webmine.web.app import create_app

FROM_OUR_PAGE = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}


class _Compiled(dict):
    set = dict.__setitem__


_TEMPLATES = MemcachedBytecodeCache(_Compiled())  # compiling them for each app is slow


def client_for(store, guard=None):
    app = create_app(store, guard)
    app.testing = True  # an unexpected error fails the test with its traceback
    app.jinja_env.bytecode_cache = _TEMPLATES
    return app.test_client()


def post(client, address, **form):
    """As from a form of the app, on to the page that follows."""
    headers = {**FROM_OUR_PAGE, "Referer": "http://localhost/"}
    return client.post(address, data=form, headers=headers, follow_redirects=True)


def texts(html, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(html).css(selector)]


def notice(response):
    return " ".join(texts(response.text, ".notice[role]"))
