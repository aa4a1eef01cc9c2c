"""Scrapy commands that webmine replaces."""
