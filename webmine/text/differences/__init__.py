"""The difference between two texts."""
