"""Renaming and deleting collections, removing pages, and giving the space back."""
