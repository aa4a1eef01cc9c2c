"""What the features' commands and screens are made of."""
