"""Turn a keyword, an archive, a site or a few examples into a collection worth reading."""

__version__ = "1.2.0"
