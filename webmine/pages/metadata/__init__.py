"""What a page says about itself: its title, date and fields."""
