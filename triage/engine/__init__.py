"""The one loop that runs strategies, and a module for each question."""
