"""Listing, renaming and deleting collections, and removing pages."""
