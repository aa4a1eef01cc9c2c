"""The addresses of a crawl, and the turns at their hosts."""

DEFAULT_LEASE_SECONDS = 30.0  # here, so that the settings need not import SQLAlchemy
