"""Which addresses may be fetched. Every request passes here: links, results, redirects and robots.txt."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from webmine.crawling.download import Middleware
from webmine.crawling.run import named_hosts
from webmine.outcomes import NotRead, Outcome
from webmine.urls import canonical_url, endpoint_of

CALLBACK_FETCHES = "callback_fetches"  # a meta key: the callback makes requests in place of this one
FROM_STORE = "from_store"  # a meta key: the callback needs no download
NAMED_HOSTS = "named_hosts"  # a meta key: the private hosts allowed, when they are fewer than the spider's
STAY_ON = "stay_on"  # a meta key: a function that says which addresses a redirect may lead to
# NAT64's well-known prefix, and the mapped, translated and compatible forms: all end in an IPv4 address.
_ENDING_IN_IPV4 = [
    ipaddress.IPv6Network(f"{prefix}/96") for prefix in ("64:ff9b::", "::ffff:0:0", "::ffff:0:0:0", "::")
]
_LOCAL_NAT64 = ipaddress.IPv6Network("64:ff9b:1::/48")
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


class AddressGuard(Middleware):
    async def process_request(self, request: Request) -> Response | None:
        if request.meta.get(FROM_STORE) or request.meta.get(CALLBACK_FETCHES):
            return Response(request.url)
        if canonical_url(request.url) is None:
            raise NotRead(Outcome.BAD_ADDRESS, "only http and https addresses of a sane length are fetched")
        host, endpoint = urlsplit(request.url).hostname or "", endpoint_of(request.url)
        named = request.meta.get(NAMED_HOSTS, named_hosts(self._crawler))
        is_off_site = STAY_ON in request.meta and not request.meta[STAY_ON](request.url)
        is_other_port = is_off_site and any(urlsplit(f"//{each}").hostname == host for each in named)
        is_exempt = (
            endpoint in named or is_other_port or self._crawler.settings.getbool("WEBMINE_ALLOW_PRIVATE")
        )
        if not is_exempt and await _leads_to_private_address(host):
            raise NotRead(
                Outcome.PRIVATE_ADDRESS, f"{endpoint} is not public; set WEBMINE_ALLOW_PRIVATE=1 to fetch it"
            )
        if is_off_site:
            raise NotRead(Outcome.OFF_SITE, f"redirects to {request.url}")
        return None


def is_private(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        ending = str(ipaddress.IPv4Address(parsed.packed[-4:]))
        if any(parsed in network for network in _ENDING_IN_IPV4):
            return is_private(ending)
        if parsed.sixtofour:
            return is_private(str(parsed.sixtofour))
        is_tunnel_inward = parsed.packed[8:12] in _ISATAP_MARKS and is_private(ending)
        if is_tunnel_inward or parsed.teredo or parsed.is_site_local or parsed in _LOCAL_NAT64:
            return True
    return not parsed.is_global or parsed.is_multicast


async def _leads_to_private_address(host: str) -> bool:
    from twisted.internet import reactor

    with suppress(ValueError):
        return is_private(host)
    try:
        # Scrapy's resolver keeps the answer, so the connection goes to the address that was checked.
        return is_private(await maybe_deferred_to_future(reactor.resolve(host)))  # type: ignore[arg-type]
    except DNSLookupError:
        return False  # the download will report it, or a proxy knows the name
