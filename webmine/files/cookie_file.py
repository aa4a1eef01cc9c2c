"""Reading a cookies.txt file, as browsers and curl export it.

The standard library's reader quotes a bad line in its error, needs a header that exporters leave out,
and takes a session cookie for expired. No message here holds anything from the file.
"""

import re
from http.cookiejar import Cookie
from pathlib import Path

from webmine.errors import InputError
from webmine.pages.typed_files import read_typed_file

_LINE = re.compile(
    r"(?:#HttpOnly_)?(?P<domain>\.?[\w.:\[\]-]+)\s+(?P<subdomains>TRUE|FALSE)\s+(?P<path>/\S*)\s+"
    r"(?P<secure>TRUE|FALSE)(?:\t\t|\s+(?P<expires>-?\d{1,19})(?:\.\d+)?\s+)"
    r"(?P<name>\S+)(?:\s+(?P<value>[^\t]*))?",
    re.I,
)


def read_cookie_file(path: Path) -> list[Cookie]:
    """Return the cookies that have not expired. Raises InputError."""
    return read_typed_file(path, "file of cookies", _parse)


def _parse(text: str) -> list[Cookie]:
    cookies = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if found := _LINE.fullmatch(line):
            cookies.append(_cookie(found))
        elif line and not line.startswith("#"):
            raise InputError(
                f"Line {number} is not in the Netscape format, which has seven columns. "
                "Export the cookies as cookies.txt, not as JSON or as a header."
            )
    if not cookies:
        raise InputError("It holds no cookie.")
    if all(cookie.is_expired() for cookie in cookies):
        raise InputError("All its cookies have expired. Log in again, and export them anew.")
    return [cookie for cookie in cookies if not cookie.is_expired()]


def _cookie(line: re.Match[str]) -> Cookie:
    from requests.cookies import create_cookie  # a crawl without cookies need not load it

    host = re.sub(r":\d+$", "", line["domain"].lower().lstrip("."))
    has_subdomains = line["subdomains"].upper() == "TRUE" and bool(re.search(r"\.\D[^.]*$", host))
    own = host if "." in host else f"{host}.local"  # as CookieJar has it
    return create_cookie(
        line["name"],
        (line["value"] or "").encode().decode("latin-1"),
        domain=f".{host}" if has_subdomains else own,
        path=line["path"],
        secure=line["secure"].upper() == "TRUE",
        expires=max(int(line["expires"] or 0), 0) or None,
    )
