"""What each run found new, changed or gone, and the earlier texts of pages."""
