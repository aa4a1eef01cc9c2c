"""The webmine command."""
