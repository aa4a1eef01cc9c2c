"""Stored taxonomies and their history of edits."""
