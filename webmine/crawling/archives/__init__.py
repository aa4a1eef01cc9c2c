"""What `iterate` is made of: runs of numbers or days, forms, index pages, and telling what is missing."""
