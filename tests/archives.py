"""Records of a WARC file."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def record(path, body, status="200 OK", site="http://a.test", date="2020-01-01T00:00:00Z", **headers):
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=False)
    headers = {"Content_Type": "text/html; charset=latin-1"} | headers
    http = StatusAndHeaders(status, [(k.replace("_", "-"), v) for k, v in headers.items()], "HTTP/1.1")
    made = writer.create_warc_record(
        f"{site}/{path}", "response", io.BytesIO(body), len(body), http_headers=http
    )
    made.rec_headers.replace_header("WARC-Date", date)
    writer.write_record(made)
    return file.getvalue()
