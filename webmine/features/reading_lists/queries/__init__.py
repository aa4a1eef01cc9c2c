"""The feature's SQL."""
