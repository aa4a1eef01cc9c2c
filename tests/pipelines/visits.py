"""What a spider hands to the pipelines, made without a download."""

from webmine.crawling.visit import Visit, unleased_task

URL = "http://site.example/page"


def visit_of(body, content_type="text/html", **headers):
    headers = {"content-type": content_type, **headers}
    return Visit(unleased_task(1, URL), URL, body=body.encode(), headers=headers)
