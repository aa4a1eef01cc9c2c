"""Deciding which links a crawl follows."""
