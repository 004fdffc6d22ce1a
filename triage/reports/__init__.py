"""From a bug report to a subject, and on to its answer."""
