"""Starting crawls and imports in the workbench, and following their runs."""
