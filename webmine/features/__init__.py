"""One folder for each thing that a user can name. See docs/architecture.md."""
