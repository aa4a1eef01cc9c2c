"""Reading Word and PowerPoint files."""
