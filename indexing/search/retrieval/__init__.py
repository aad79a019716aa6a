"""Which pages match, and in what order."""
