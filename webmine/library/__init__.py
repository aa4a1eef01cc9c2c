"""What can be done with a stored collection: the functions behind commands and pages."""
