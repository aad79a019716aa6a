"""Making the vectors of pages that are already searchable by their words."""
