"""The feature's screens."""
