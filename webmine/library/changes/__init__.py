"""Finding what a run changed, and reading that history."""
