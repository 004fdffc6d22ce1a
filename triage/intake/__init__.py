"""From what people write to what they have installed, what failed, and whether that is known."""
