"""The words of many texts at once."""

MAX_CLUSTERS = 500  # that a corpus is divided into
