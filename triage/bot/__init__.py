"""From events to jobs to comments."""
