"""Verifying the certificates of servers."""

import os
import ssl
import sys
from typing import Any

import certifi
from OpenSSL import SSL
from OpenSSL.crypto import X509
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer


def provide_certificate_roots() -> None:
    """Point OpenSSL to certifi's roots where it finds none itself, as on macOS and Windows."""
    system = ssl.get_default_verify_paths()
    has_roots = sys.platform not in ("darwin", "win32") and (system.cafile or system.capath)
    if not has_roots:
        os.environ.setdefault("SSL_CERT_FILE", certifi.where())


@implementer(IPolicyForHTTPS)
class VerifyingPolicy:
    """Twisted 26.10 accepts a trusted certificate with no names, and loads the roots for each connection."""

    def __init__(self, policy: Any) -> None:
        self._shared = policy.creatorForNetloc(b"0.0.0.0", 443)  # for a number, it sends no server name

    def creatorForNetloc(self, hostname: bytes, port: int) -> "_ConnectionCreator":
        return _ConnectionCreator(self._shared, hostname.decode("ascii").rstrip("."))


@implementer(IOpenSSLClientConnectionCreator)
class _ConnectionCreator:
    def __init__(self, shared: Any, host: str) -> None:
        self._shared, self._host = shared, host
        self._is_number = isIPAddress(host) or isIPv6Address(host)

    def clientConnectionForTLS(self, protocol: Any) -> SSL.Connection:
        connection: SSL.Connection = self._shared.clientConnectionForTLS(protocol)
        if not self._is_number:
            connection.set_tlsext_host_name(self._host.encode())
        connection.set_verify(SSL.VERIFY_PEER, self._accepts)
        return connection

    def _accepts(self, _: SSL.Connection, certificate: X509, error: int, depth: int, is_trusted: int) -> bool:
        if is_trusted and not depth:
            verify = verify_certificate_ip_address if self._is_number else verify_certificate_hostname
            try:
                verify(certificate.to_cryptography(), self._host)
            except (CertificateError, VerificationError, ValueError):
                return False
        return bool(is_trusted)
