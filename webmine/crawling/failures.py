"""Downloads that went wrong: what to call them, and which deserve another try."""

from collections.abc import Iterator

from OpenSSL import SSL
from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    IgnoreRequest,
)
from scrapy.http import Response
from service_identity import CertificateError, VerificationError
from twisted.internet.error import ConnectionClosed

from webmine.outcomes import NotRead, Outcome
from webmine.urls import without_secrets

_TOO_LARGE = (Outcome.TOO_LARGE, "larger than DOWNLOAD_MAXSIZE")
_PLAIN_FAILURES = {
    DownloadTimeoutError: (Outcome.TIMEOUT, "no whole answer within DOWNLOAD_TIMEOUT"),
    DownloadCancelledError: _TOO_LARGE,
    CannotResolveHostError: (Outcome.CONNECTION_FAILED, "the host name is unknown"),
    DownloadConnectionRefusedError: (Outcome.CONNECTION_FAILED, "the connection was refused"),
}


def explain(error: BaseException) -> NotRead:
    """Return the outcome that a failed download stands for."""
    if isinstance(error, NotRead):
        return error
    for kind, reason in _PLAIN_FAILURES.items():
        if isinstance(error, kind):
            return NotRead(*reason)
    causes = list(_causes(error))
    if any(map(_is_about_certificate, causes)):
        return NotRead(Outcome.BAD_CERTIFICATE, "the server's TLS certificate could not be verified")
    if any(isinstance(cause, ConnectionClosed) for cause in causes):
        return NotRead(Outcome.CONNECTION_FAILED, "the server hung up")
    return NotRead(Outcome.CONNECTION_FAILED, without_secrets(f"{type(error).__name__}: {error}")[:200])


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Yield the error and all that it wraps. Twisted keeps those as a list of failures."""
    yield error
    for cause in (error.__cause__, *(failure.value for failure in getattr(error, "reasons", ()))):
        if cause is not None:
            yield from _causes(cause)


def _is_about_certificate(error: BaseException) -> bool:
    # OpenSSL has one class for all its errors, so only its reason tells a certificate from a handshake.
    is_refused_by_openssl = isinstance(error, SSL.Error) and "certificate verify failed" in str(error)
    return is_refused_by_openssl or isinstance(error, (VerificationError, CertificateError))


class DecompressionMiddleware(HttpCompressionMiddleware):
    """Gives a body that unpacks to more than the limit its outcome. Scrapy only says that it ignores it."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            raise NotRead(*_TOO_LARGE) from None


class SelectiveRetryMiddleware(RetryMiddleware):
    """Retries as Scrapy does, but never after a bad certificate, and only once after a timeout."""

    def process_exception(self, request: Request, exception: Exception) -> Request | Response | None:  # type: ignore[override]
        outcome = explain(exception).outcome
        if outcome == Outcome.BAD_CERTIFICATE or (outcome == Outcome.TIMEOUT and "timed_out" in request.meta):
            return None
        if outcome == Outcome.TIMEOUT:
            request.meta["timed_out"] = True
        return super().process_exception(request, exception)
