"""Changing a taxonomy, and keeping a person's edits through a new clustering."""
