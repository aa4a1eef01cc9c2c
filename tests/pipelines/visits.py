"""What a spider hands to the pipelines, made without a download."""

from dataclasses import fields

from webmine.items import Visit
from webmine.store.frontier.queue import Task

URL = "http://site.example/page"


def visit_of(body, content_type="text/html", **headers):
    task = Task(**dict.fromkeys(spec.name for spec in fields(Task)) | {"id": 1, "url": URL, "depth": 0})
    return Visit(task, URL, body=body.encode(), headers={"content-type": content_type, **headers})
