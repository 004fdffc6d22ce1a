"""Child processes with a time limit, a cap on output, and no survivors."""
