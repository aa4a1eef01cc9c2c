"""Spiders decide only what to fetch."""
