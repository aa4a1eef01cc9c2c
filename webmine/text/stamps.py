"""Short marks by which a form names the version of something that it showed."""

import hashlib


def stamp_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
