"""A command in the test's process gives what one in a process of its own gives."""

import re

import pytest

from tests.commands import Webmine
from tests.spiders.helpers import tree_site


def seen(done, folder):
    said = (done.stdout, done.stderr)
    return done.returncode, *(re.sub(r"[\d.]+", "0", text.replace(str(folder), "")) for text in said)


@pytest.mark.slow
def test_status_and_output_are_those_of_a_real_process(serve, tmp_path):
    site, results = serve(tree_site(3)), []
    for in_process in (False, True):
        webmine = Webmine(tmp_path / str(in_process))
        webmine.in_process = in_process
        done = (
            webmine.crawl("site", url=f"{site.url}/p/0", cluster="no"),
            webmine.crawl("site", check=False, url="no address"),
            webmine.run("export", "no table", "-o", "out.csv", check=False),
        )
        results.append([seen(one, webmine.directory) for one in done])
    assert results[0] == results[1]
    assert [bool(status) for status, *_ in results[0]] == [False, True, True]


def test_a_function_answers_as_a_server_does(webmine, serve, answer):
    for collection, site in {"served": serve(tree_site(4)), "answered": answer(tree_site(4))}.items():
        webmine.crawl("site", url=f"{site.url}/p/0", cluster="no", collection=collection)
        assert sorted(site.fetched()) == ["/p/0", "/p/1", "/p/2", "/p/3"]
    served, answered = ({row["text"] for row in webmine.export("pages", n)} for n in ("served", "answered"))
    assert served == answered and len(served) == 4
