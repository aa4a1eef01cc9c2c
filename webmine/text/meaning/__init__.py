"""What texts mean, as the vectors of a small embedding model."""
