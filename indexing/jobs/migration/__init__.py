"""Bringing what an older release stored up to the present format."""
