"""The commands about reading lists and finding pages."""
