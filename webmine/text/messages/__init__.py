"""What people are shown: numbers in sentences, progress and safe text."""
