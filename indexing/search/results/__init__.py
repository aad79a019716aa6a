"""Hits as a visitor sees them."""
