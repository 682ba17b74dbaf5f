"""Building a model: its training rows, features and settings, and how well it does."""
