"""Profiles of what a reader likes and does not, and pages seen through them."""
