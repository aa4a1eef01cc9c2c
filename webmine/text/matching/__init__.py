"""Queries, and where and how well a text matches them."""
