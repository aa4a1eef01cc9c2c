"""The commands that group and count a collection."""
