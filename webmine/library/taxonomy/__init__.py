"""Building, editing and evaluating a collection's categories."""
