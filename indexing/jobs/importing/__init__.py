"""Rows from files and from the API."""
