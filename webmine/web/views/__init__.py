"""The pages of the workbench, one blueprint a file."""
