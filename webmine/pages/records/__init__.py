"""Finding the repeated records of a listing."""
