"""Engine addresses, as users type them."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from webmine.errors import InputError
from webmine.urls import host_of


def complete_address(typed: str) -> str:
    """Add the scheme if it was left out: http for localhost or an explicit port, else https."""
    address = typed.strip()
    try:
        if "://" not in address.partition("?")[0]:
            bare = urlsplit(f"//{address}")
            is_plain = bare.port not in (None, 443) or bare.hostname in ("localhost", "127.0.0.1")
            address = f"{'http' if is_plain else 'https'}://{address}"
        parts = urlsplit(address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or " " in host_of(address):
        # The address is not repeated: it may hold a password.
        raise InputError("engine_url must be an http or https address, such as http://localhost:8888.")
    return address


def with_parameters(address: str, **parameters: str | int) -> str:
    """Set these query parameters, and keep the others that the user gave."""
    parts = urlsplit(address)
    kept = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in parameters]
    return parts._replace(query=urlencode([*kept, *parameters.items()]), fragment="").geturl()
