"""Batch work that writes fields back."""
