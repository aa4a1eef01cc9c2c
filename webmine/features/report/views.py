"""The report, as it would be written now."""

import io

from flask import Blueprint, Response, send_file

from webmine.features.housekeeping import file_stem
from webmine.features.report.report import render_report
from webmine.toolkit.screens import collection

views = Blueprint("report", __name__)
_POLICY = "sandbox allow-scripts; frame-ancestors 'none'"  # it brings the rest with it


@views.get("/report")
def show() -> Response:
    content = io.BytesIO(render_report(collection()).encode())
    response = send_file(content, download_name=f"{file_stem(collection().name)}-report.html")
    response.headers["Content-Security-Policy"] = _POLICY
    return response
