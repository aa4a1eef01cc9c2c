"""What the store knows of judgments beyond their pages: who cites whom, and who judged."""
