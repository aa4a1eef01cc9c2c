"""Reading court judgments."""
