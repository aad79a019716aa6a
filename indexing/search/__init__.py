"""Query text to results."""
