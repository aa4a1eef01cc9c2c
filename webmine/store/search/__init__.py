"""Searches, their results, and what a teacher says about them."""
