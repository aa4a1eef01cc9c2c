"""The processes that read pages."""
