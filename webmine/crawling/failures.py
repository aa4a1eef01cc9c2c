"""Downloads that went wrong: what to call them, and which deserve another try."""

from scrapy import Request
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    IgnoreRequest,
)
from scrapy.http import Response

from webmine.outcomes import NotRead, Outcome
from webmine.urls import without_secrets

_MAX_DETAIL = 200


def explain(error: BaseException) -> NotRead:
    if isinstance(error, NotRead):
        return error
    said = f"{error} {error.__cause__!r}".lower()
    if isinstance(error, DownloadTimeoutError):
        return NotRead(Outcome.TIMEOUT, "no whole answer within DOWNLOAD_TIMEOUT")
    # Scrapy tells these two apart only by their wording.
    if isinstance(error, IgnoreRequest) and "max redirections" in said:
        return NotRead(Outcome.TOO_MANY_REDIRECTS, "more than REDIRECT_MAX_TIMES")
    if isinstance(error, DownloadCancelledError) or (isinstance(error, IgnoreRequest) and "size" in said):
        return NotRead(Outcome.TOO_LARGE, "larger than DOWNLOAD_MAXSIZE")
    if "certificate" in said or "verificationerror" in said:
        return NotRead(Outcome.BAD_CERTIFICATE, "the server's TLS certificate could not be verified")
    if isinstance(error, CannotResolveHostError):
        return NotRead(Outcome.CONNECTION_FAILED, "the host name is unknown")
    if isinstance(error, DownloadConnectionRefusedError):
        return NotRead(Outcome.CONNECTION_FAILED, "the connection was refused")
    if "connectiondone" in said or "connectionlost" in said:
        return NotRead(Outcome.CONNECTION_FAILED, "the server hung up")
    return NotRead(
        Outcome.CONNECTION_FAILED, without_secrets(f"{type(error).__name__}: {error}")[:_MAX_DETAIL]
    )


class SelectiveRetryMiddleware(RetryMiddleware):
    """A certificate does not mend, and a timeout is too dear to try more than twice."""

    def process_exception(self, request: Request, exception: Exception) -> Request | Response | None:  # type: ignore[override]
        outcome = explain(exception).outcome
        if outcome == Outcome.BAD_CERTIFICATE or (outcome == Outcome.TIMEOUT and "timed_out" in request.meta):
            return None
        if outcome == Outcome.TIMEOUT:
            request.meta["timed_out"] = True
        return super().process_exception(request, exception)
