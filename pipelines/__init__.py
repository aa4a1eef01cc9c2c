"""The steps that a fetched page goes through, one a file."""
