"""The words of many texts at once."""
