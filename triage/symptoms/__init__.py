"""What makes an observation bad: one module for each kind, and the traceback reader."""
