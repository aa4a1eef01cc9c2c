"""The reading lists as a document to hand out."""
