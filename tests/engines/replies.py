import json
from urllib.parse import parse_qsl, urlsplit

from webmine.engines import Reply


def answer(engine, body, status=200, url=None, headers=None):
    """What the engine makes of this reply to its first request."""
    request = engine.first_request("memory", 15)
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    return engine.parse(request, Reply(status, url or request.url, headers or {}, body))


def parameters(request):
    return dict(parse_qsl(urlsplit(request.url).query))
