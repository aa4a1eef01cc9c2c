"""The workbench: its server, its guards and the frame round the features' screens."""
