"""Running a scenario once, and telling outcomes apart."""
