"""Debian's Omega, and searx over it, indexing Debian's copy of the Python manual."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.postgres import free_port
from tests.servers import Reply, Server
from tests.spiders.helpers import wait_until

MANUAL = Path("/usr/share/doc/python3.11/html")
OMEGA = Path("/usr/lib/cgi-bin/omega/omega")
SEARX = Path("/usr/lib/python3/dist-packages/searx")
INDEXED = ("c-api", "extending", "faq", "howto", "reference", "tutorial")

SEARX_SETTINGS = """
general: {{debug: false, instance_name: test}}
brand: {{}}
search: {{safe_search: 0, autocomplete: "", default_lang: ""}}
server: {{port: {port}, bind_address: 127.0.0.1, secret_key: test, base_url: false, image_proxy: false,
          http_protocol_version: "1.0", method: GET, default_http_headers: {{}}}}
ui: {{static_path: /usr/share/python3-searx/static, templates_path: /usr/share/python3-searx/templates,
     default_theme: oscar, default_locale: "", theme_args: {{}}}}
outgoing: {{request_timeout: 30, pool_connections: 10, pool_maxsize: 10}}
checker: {{}}
locales: {{en: English}}
doi_resolvers: {{none: "http://127.0.0.1/"}}
default_doi_resolver: none
engines:
  - {{name: omega, shortcut: om, engine: xpath, categories: general, enable_http: true, paging: true,
     timeout: 30, search_url: "{omega}?P={{query}}&FMT=xml&HITSPERPAGE=10&%5B={{pageno}}",
     results_xpath: //hit, url_xpath: ./@url, title_xpath: ./@title, content_xpath: ./@sample}}
"""


def manual_page(asked):
    path = MANUAL / asked.path.lstrip("/")
    return path.read_bytes() if path.is_file() else None


@contextmanager
def omega_over_the_manual(folder):
    if not (MANUAL.exists() and OMEGA.exists() and shutil.which("omindex")):
        pytest.skip("needs a search server and pages: apt-get install xapian-omega python3.11-doc")
    config = folder / "omega.conf"
    config.write_text(
        f"database_dir {folder}\ntemplate_dir /usr/share/xapian-omega/templates\nlog_dir {folder}\n"
    )

    def run_cgi(asked):
        request = {"REQUEST_METHOD": "GET", "QUERY_STRING": urlsplit(asked.target).query}
        output = subprocess.check_output([OMEGA], env={"OMEGA_CONFIG_FILE": str(config), **request})
        return Reply(output.replace(b"\r\n", b"\n").partition(b"\n\n")[2], content_type="application/xml")

    with Server(manual_page) as pages, Server({"/omega": run_cgi}) as engine:
        for part in INDEXED:
            index = ["omindex", "--no-delete", "--db", folder / "default", "--url", f"{pages.url}/{part}/"]
            subprocess.run([*index, MANUAL / part], check=True, capture_output=True)
        yield f"{engine.url}/omega"


@contextmanager
def searx_over(omega, folder):
    if not SEARX.exists():
        pytest.skip("needs a metasearch server: apt-get install searx")
    port = free_port()
    (folder / "searx.yml").write_text(SEARX_SETTINGS.format(port=port, omega=omega))
    environment = {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(folder / "searx.yml")}

    def is_listening():
        assert server.poll() is None, (folder / "searx.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (folder / "searx.log").open("w") as log:
        server = subprocess.Popen(
            ["/usr/bin/python3", "-m", "searx.webapp"], env=environment, stdout=log, stderr=log
        )
    try:
        wait_until(is_listening)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()
