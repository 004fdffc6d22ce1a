"""What may leave this machine, and what is taken from text that arrives. `publisher.py` decides."""
