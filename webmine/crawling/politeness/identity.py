"""How the crawler names itself."""

from webmine import __version__
from webmine.crawling.robots import PRODUCT_TOKEN
from webmine.errors import InputError


def user_agent(contact: str) -> str:
    if not (contact.isascii() and contact.isprintable()):
        raise InputError("WEBMINE_CONTACT must be an e-mail or web address, in ASCII and on one line.")
    return f"{PRODUCT_TOKEN}/{__version__} (web content miner; {contact.strip() or 'no contact given'})"
