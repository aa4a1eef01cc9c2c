"""A first run that needs no network."""
