"""The package that docs/extending.md shows, taken from that page, and a site to run it on."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

from tests.commands import PROJECT
from tests.servers import Reply, page
from tests.spiders.helpers import outcomes, prose, stored

PAGE = (PROJECT / "docs" / "extending.md").read_text()


def write_package(folder):
    for name, code in re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", PAGE, re.S | re.M):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code)


def install_package(folder, site_packages):
    write_package(folder)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True, capture_output=True)
    zipfile.ZipFile(next((folder / "dist").iterdir())).extractall(site_packages)


def shown_commands(site):
    lines = re.findall(r"^webmine (crawl .*)", PAGE.replace("http://localhost:8000", site.url), re.M)
    return [[*shlex.split(line), "-s", "DOWNLOAD_DELAY=0", "-a", "cluster=no"] for line in lines]


def gazette_site(serve):
    notice = page(
        "Harbour dues", f"Write to clerk@example.org about the harbour. {prose(1)}", ["/", "/draft"]
    )
    site = serve(
        {
            "/": notice.replace("</nav>", '<b class="office">Port</b></nav>'),
            "/draft": page("Draft order", prose(2), ["/", "/behind"]),
            "/behind": page("Ferries", prose(3), ["/"]),
            "/find": lambda asked: Reply(json.dumps([{"link": f"{site.url}/", "title": asked.query["q"]}])),
        }
    )
    return site


def check_the_package_works(run, site, store):
    """`run` takes the words after `webmine`, in an environment where the package is installed."""
    crawl, search = shown_commands(site)

    assert "Report:" in run(crawl)
    assert outcomes(store, site) == {"/": "ok", "/draft": "dropped", "/behind": "ok"}
    first = stored(store, site)["/"]
    assert first.text.startswith("Write to [address] about")
    assert (first.collection, first.fields) == ("gazette", {"office": "Port", "redactions": 1})

    assert "Harbour dues" in run(search)
    assert "/find?q=harbour" in site.fetched()
