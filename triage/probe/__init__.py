"""Running a subject once."""
